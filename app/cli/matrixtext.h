// A matrix for the terminal: a grid, or for many nodes its best and worst pairs.
#pragma once

#include "core/analysis/matrix.h"

namespace rdmascope {

std::string matrixText(const Matrix& matrix, RateUnit unit);

} // namespace rdmascope
