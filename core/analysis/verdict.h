// How a run stands against the link's ceiling and the figures published for its kind of fabric.
#pragma once

#include "core/analysis/matrix.h"

namespace rdmascope {

// Empty before anything is measured.
std::string verdictOf(const Run& run, const std::vector<Matrix>& matrices);

} // namespace rdmascope
