// One figure of a plan's runs against their dates.
#pragma once

#include "app/gui/charts/plot.h"
#include "core/history/trend.h"

namespace rdmascope {

// Each step is a landmark, which says what differed there.
Plot trendPlot(const Trend& trend, std::size_t line, RateUnit unit);

} // namespace rdmascope
