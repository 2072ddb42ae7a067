// The sizes of a step. Pure; refusals are thrown as Error.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// Those that were asked for, or else the default, before any limit of the test or the nodes.
std::vector<Bytes> sizesOf(const TestSpec& test, const Variant& variant);

// Throws Error if the test has none of them.
void chooseSizes(Step& step, const Variant& variant, bool isPartOfCpuSweep);

} // namespace rdmascope
