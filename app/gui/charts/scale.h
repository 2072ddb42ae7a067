// Where values lie along an axis. A "position" is a value after the axis's logarithm, so positions are
// linear.
#pragma once

#include "app/gui/charts/plot.h"

namespace rdmascope {

double positionOf(const Axis& axis, double value);
double valueAt(const Axis& axis, double position);

// Whether the axis has a place for it: a logarithmic one has none for 0, unless it is a size.
bool canShow(const Axis& axis, double value);

// The positions that hold all of the plots' samples, with some room around. The plots share that axis.
Range fitX(const std::vector<const Plot*>& plots);
Range fitY(const std::vector<const Plot*>& plots, Range xPositions);

struct Tick {
    double position = 0;
    QString label;
};

// At round values, and no more than about `most`.
std::vector<Tick> ticksOf(const Axis& axis, Range positions, int most);

// Among many curves, bands and error bars would hide the lines.
bool showsSpread(const Plot& plot, const Curve& curve);

} // namespace rdmascope
