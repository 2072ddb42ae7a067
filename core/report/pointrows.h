// A series' points as a table of text, for the terminal and for reports.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// The first row is the header. A figure that is not known is an empty cell.
std::vector<std::vector<std::string>> pointRows(const Series& series, RateUnit unit);

} // namespace rdmascope
