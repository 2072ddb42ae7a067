// How the user has chosen to see a pane's plots. Pure.
#pragma once

#include "app/gui/charts/plot.h"

#include <map>
#include <set>

namespace rdmascope {

struct ChartOptions {
    std::optional<bool> logarithmicX;     // nothing for the plot's own
    std::map<QString, bool> logarithmicY; // by the plot's title
    std::set<QString> hiddenCurves;       // by label
    QString onlyPlot;                     // a title; empty for all
    bool mergesRepeats = false;           // into their median, with a band from the least to the most

    std::vector<Plot> appliedTo(std::vector<Plot> plots) const;
};

bool canChangeScale(const Axis& axis);
bool hasRepeats(const Plot& plot);

// A table for each plot, separated by tabs, with a column for each curve. The numbers are in the unit that
// the heading names.
QString dataOf(const std::vector<Plot>& plots);

} // namespace rdmascope
