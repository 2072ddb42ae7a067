// The plots of a comparison, for the Compare view and reports alike.
#pragma once

#include "app/gui/charts/runplots.h"
#include "core/compare/comparison.h"

namespace rdmascope {

// `series` has an entry for each side. A side has the colour of its place, so the baseline always has the
// first.
std::vector<Trace> sideTraces(const std::vector<ComparedSide>& sides,
                              const std::vector<std::vector<SeriesId>>& series);

// The median, unless some trace has only a mean: then all are drawn by their means.
Statistic commonStatistic(const std::vector<Trace>& traces);

// Each curve looks as its series does among the traces.
Plot ratioPlot(const Comparison& comparison, const std::vector<std::size_t>& pairings,
               const std::vector<Trace>& traces);

} // namespace rdmascope
