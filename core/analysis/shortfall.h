// Bandwidths that fall short of their link or of a mark, and their second measurement with several queue
// pairs.
#pragma once

#include "core/analysis/seriesview.h"

namespace rdmascope {

// Whether its best rate is what a healthy link gives. Nothing for a latency, for small messages alone, and
// where the path has no ceiling.
std::optional<bool> fillsItsLink(const SeriesView& view);

// The same, but also true where several queue pairs then filled it.
std::optional<bool> linkCanBeFilled(const SeriesView& view);

// False for a matrix, whose pairs are compared with each other, and with their links only by a mark.
bool checksCeilings(const Run& run);

// The verbs series that fall short, unless --qps was chosen or they have been measured with more already.
std::vector<SeriesId> seriesThatNeedMoreQps(const Run& run);

// Null unless the series has such a follow-up, and it is complete.
const Series* moreQpsSeriesOf(const Run& run, const Series& series);

} // namespace rdmascope
