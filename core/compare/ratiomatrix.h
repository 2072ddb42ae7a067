// Two runs' matrices as one, whose cells are ratios.
#pragma once

#include "core/analysis/matrix.h"
#include "core/compare/comparison.h"

namespace rdmascope {

// For each matrix that both the baseline and that side have, over the pairs that both name. A cell's series
// are that side's, and it is slow if its verdict is worse.
std::vector<Matrix> ratioMatricesOf(const Comparison& comparison, std::size_t side);

} // namespace rdmascope
