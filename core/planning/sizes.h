// The sizes of a step. Pure; refusals are thrown as Error.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// Those that were chosen, or else the defaults, as far as the operation allows them.
void chooseSizes(Step& step, bool oneSize);

} // namespace rdmascope
