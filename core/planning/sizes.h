// The sizes of a step. Pure; refusals are thrown as Error.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// A default sweep ends at the largest size that can work; sizes that someone chose are refused instead.
void chooseSizes(Step& step, const std::vector<const Inventory*>& nodes, bool oneSize);

} // namespace rdmascope
