// How long a plan will take. Pure.
#pragma once

#include "core/model/inventory.h"
#include "core/model/plan.h"

namespace rdmascope {

// How long the whole plan should take.
Seconds estimateDuration(const Plan& plan, const std::vector<Inventory>& nodes);

// The same before anything is known of the nodes, and so on the long side.
Seconds roughDuration(const Plan& plan);

} // namespace rdmascope
