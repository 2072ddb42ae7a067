// Choosing an InfiniBand partition in which the ends can talk. Pure.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// For ends whose ports are chosen, and only where neither the plan nor the ports' first keys settle it: sets
// the step's pkey to that of the chosen IPoIB interface, else to one that the ports share. Throws Error if
// they share none.
void choosePartition(Step& step, const NodeViews& nodes);

} // namespace rdmascope
