// A run against clock time, as CSV: a row for each pass, each outlier and each span of an end's activity.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

std::string timelineCsv(const Run& run);

} // namespace rdmascope
