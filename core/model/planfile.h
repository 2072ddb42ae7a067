// A plan as the JSON that users store and edit.
#pragma once

#include "core/model/plan.h"

namespace rdmascope {

inline constexpr int planFormat = 1;

std::string encodePlan(const Plan& plan, bool indented = true);
Result<Plan> decodePlan(std::string_view text);

// The same as setting each value in turn, but quick for a long list. Throws Error for a bad value.
Settings settingWith(std::string_view name, std::span<const std::string> values);

} // namespace rdmascope
