// Draws a plot with any painter. Qt Charts draws the lines and bands; the axes are drawn here, so that they
// read in our units and line up from one chart to the next.
#pragma once

#include "app/gui/charts/plot.h"
#include "app/gui/theme/theme.h"

#include <QRectF>

#include <memory>

class QPainter;

namespace rdmascope {

// Where a plot's positions (scale.h) lie on the page.
struct Viewport {
    QRectF area;
    Range x;
    Range y;

    static Viewport within(const QRectF& whole, const Plot& plot, Range x, Range y);
    double pixelX(double position) const {
        return area.left() + (position - x.low) / (x.high - x.low) * area.width();
    }
    double pixelY(double position) const {
        return area.bottom() - (position - y.low) / (y.high - y.low) * area.height();
    }
    double positionX(double pixel) const {
        return x.low + (pixel - area.left()) / area.width() * (x.high - x.low);
    }
    double positionY(double pixel) const {
        return y.low + (area.bottom() - pixel) / area.height() * (y.high - y.low);
    }
    QPointF pixel(const Plot& plot, double xValue, double yValue) const;
};

// Keeps its Qt Charts series from one drawing to the next, since making them costs more than drawing them.
class Renderer {
public:
    Renderer();
    ~Renderer();

    void paint(QPainter& painter, const QRectF& whole, const Plot& plot, const Viewport& viewport,
               const Colours& theme);

private:
    class Lines;
    std::unique_ptr<Lines> m_lines;
};

// A short stretch of the curve's line, for legends.
void paintSwatch(QPainter& painter, const QPointF& left, const Curve& curve, const Colours& theme);
inline constexpr double swatchWidth = 20;

// The whole plot with its legend below, as reports and exports show it. Needs a QApplication; works
// offscreen. Text is 11 to 13 units high, so an area of about 720 by 340 suits it: scale the painter to fit a
// page.
void paintPlot(QPainter& painter, const QRectF& area, const Plot& plot,
               const Colours& theme = lightColours());

// How much of the area's height that legend takes.
double legendHeight(const Plot& plot, double width);

} // namespace rdmascope
