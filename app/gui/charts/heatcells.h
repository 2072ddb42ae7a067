// Draws a plot's heat map and its lanes.
#pragma once

#include "app/gui/charts/renderer.h"

namespace rdmascope {

// From blue to yellow, rising in lightness, which reads the same with any colour vision.
QRgb heatColour(double badness);
QColor inkOnHeat(double badness);

void paintCells(QPainter& painter, const Plot& plot, const Viewport& viewport, const Colours& theme);

double heightOfLanes(const Plot& plot);
void paintLanes(QPainter& painter, const Plot& plot, const Viewport& viewport, double top,
                const Colours& theme);

} // namespace rdmascope
