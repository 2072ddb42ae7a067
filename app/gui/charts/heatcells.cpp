#include "app/gui/charts/heatcells.h"

#include "app/gui/charts/scale.h"

#include <QPainter>

#include <algorithm>
#include <array>
#include <cmath>

namespace rdmascope {
namespace {

constexpr double laneHeight = 14;

// At least a pixel wide, and without seams between neighbours.
QRectF columnOf(const Plot& plot, const Viewport& viewport, Range x) {
    const double left = std::floor(viewport.pixelX(positionOf(plot.x, x.low)));
    return {left, 0, std::max(std::floor(viewport.pixelX(positionOf(plot.x, x.high))) - left, 1.0), 0};
}

} // namespace

QRgb heatColour(double badness) {
    constexpr std::array<QRgb, 5> stops{0x1f4e8c, 0x2f7fa6, 0x7fa6a0, 0xdcb860, 0xffe53b};
    const double place = std::clamp(badness, 0.0, 1.0) * (stops.size() - 1);
    const auto below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
    const auto mix = [&](int (*part)(QRgb)) {
        return qRound(
            std::lerp(part(stops.at(below)), part(stops.at(below + 1)), place - static_cast<double>(below)));
    };
    return qRgb(mix(qRed), mix(qGreen), mix(qBlue));
}

QColor inkOnHeat(double badness) {
    return badness < 0.4 ? Qt::white : Qt::black;
}

void paintCells(QPainter& painter, const Plot& plot, const Viewport& viewport, const Colours& theme) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(drawingFont(11));
    for (const auto& cell : plot.cells) {
        auto area = columnOf(plot, viewport, cell.x);
        area.setTop(std::floor(viewport.pixelY(positionOf(plot.y, cell.y.high))));
        area.setBottom(std::floor(viewport.pixelY(positionOf(plot.y, cell.y.low))));
        area &= viewport.area; // here, since Qt's SVG does not clip
        if (cell.label.isEmpty()) {
            painter.fillRect(area, theme.tint(theme.muted, 0.12 + 0.68 * cell.heat));
            continue;
        }
        painter.fillRect(area.adjusted(1, 1, 0, 0), QColor(heatColour(cell.heat)));
        painter.setPen(inkOnHeat(cell.heat));
        if (area.width() > QFontMetricsF(painter.font()).horizontalAdvance(cell.label) && area.height() > 12)
            painter.drawText(area, Qt::AlignCenter, cell.label);
    }
    painter.restore();
}

double heightOfLanes(const Plot& plot) {
    return static_cast<double>(plot.lanes.size()) * laneHeight;
}

void paintLanes(QPainter& painter, const Plot& plot, const Viewport& viewport, double top,
                const Colours& theme) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    painter.setFont(drawingFont(10));
    painter.setPen(theme.text);
    for (QRectF strip(viewport.area.left(), top - 2, viewport.area.width(), laneHeight - 1);
         const auto& lane : plot.lanes) {
        painter.fillRect(strip, theme.tint(theme.muted, 0.07));
        for (const auto& span : lane.spans) {
            const auto column = columnOf(plot, viewport, span.x);
            painter.fillRect(strip & QRectF(column.left(), strip.top(), column.width(), strip.height()),
                             theme.tint(theme.warning, 0.07 + 0.48 * span.heat));
        }
        painter.drawText(strip.adjusted(4, 0, 0, 0), Qt::AlignVCenter, lane.label);
        strip.translate(0, laneHeight);
    }
    painter.restore();
}

} // namespace rdmascope
