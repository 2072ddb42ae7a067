// A plan as the JSON that users store and edit.
#pragma once

#include "core/model/plan.h"

namespace rdmascope {

inline constexpr int planFormat = 1;

std::string encodePlan(const Plan& plan, bool indented = true);
Result<Plan> decodePlan(std::string_view text);

} // namespace rdmascope
