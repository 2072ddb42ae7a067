#include "app/gui/charts/renderer.h"

#include "app/gui/charts/heatcells.h"
#include "app/gui/charts/scale.h"
#include "app/gui/theme/elidedlabel.h"

#include <QAreaSeries>
#include <QChart>
#include <QGraphicsLayout>
#include <QGraphicsScene>
#include <QLineSeries>
#include <QPainter>
#include <QValueAxis>

#include <cmath>

namespace rdmascope {
namespace {

constexpr double legendLine = 18;
constexpr double boxWidth = 22;
constexpr double tickRowHeight = 26;

QPen penOf(const Curve& curve, const Colours& theme) {
    return {theme.series(curve.colour), curve.emphasised ? 2.4 : 1.7, curve.style, Qt::FlatCap,
            Qt::RoundJoin};
}

bool isDrawable(const Plot& plot, double x, double y) {
    return canShow(plot.x, x) && canShow(plot.y, y);
}

void paintTitles(QPainter& painter, const QRectF& whole, const Plot& plot, const Colours& theme) {
    QRectF line(whole.left() + 10, whole.top() + 4, whole.width() - 20, 20);
    const auto write = [&](const QString& text, const QFont& font, const QColor& colour) {
        const QFontMetricsF metrics(font);
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(QPointF(line.left(), line.top() + 14), shortenedToFit(text, font, line.width()));
        line.setLeft(line.left() + metrics.horizontalAdvance(text) + 10);
    };
    write(plot.title, drawingFont(13, true), theme.text);
    write(plot.y.title.isEmpty() || plot.subtitle.isEmpty() ? plot.y.title + plot.subtitle
                                                            : plot.y.title + " · " + plot.subtitle,
          drawingFont(11), theme.muted);
}

void paintAxes(QPainter& painter, const Plot& plot, const Viewport& viewport, const Colours& theme) {
    const auto& area = viewport.area;
    painter.setFont(drawingFont(11));
    const auto rule = [&](const QLineF& line, const QRectF& box, Qt::Alignment alignment,
                          const QString& label) {
        painter.setPen(theme.grid);
        painter.drawLine(line);
        painter.setPen(theme.muted);
        painter.drawText(box, static_cast<int>(alignment), label);
    };
    for (const auto& tick :
         ticksOf(plot.y, viewport.y, static_cast<int>(area.height() / (area.height() > 200 ? 26 : 18)))) {
        const double y = std::floor(viewport.pixelY(tick.position)) + 0.5;
        rule({area.left(), y, area.right(), y}, {area.left() - 76, y - 8, 70, 16},
             Qt::AlignRight | Qt::AlignVCenter, tick.label);
    }
    // The axis's title stands in the ticks' row, left of the plot, which saves a line.
    const double titleEnd = area.left() - 64 + QFontMetricsF(painter.font()).horizontalAdvance(plot.x.title);
    for (const auto& tick : ticksOf(plot.x, viewport.x, static_cast<int>(area.width() / 58))) {
        const double x = std::floor(viewport.pixelX(tick.position)) + 0.5;
        const bool clear = x - QFontMetricsF(painter.font()).horizontalAdvance(tick.label) / 2 > titleEnd + 4;
        rule({x, area.top(), x, area.bottom()}, {x - 45, area.bottom() + 6, 90, 16}, Qt::AlignCenter,
             clear ? tick.label : QString());
    }
    painter.setPen(theme.muted);
    painter.drawText(QRectF(area.left() - 64, area.bottom() + 6, area.width(), 16), Qt::AlignVCenter,
                     plot.x.title);
    painter.setPen(theme.border);
    painter.drawLine(area.bottomLeft(), area.bottomRight());
}

void paintLevels(QPainter& painter, const Plot& plot, const Viewport& viewport, const Colours& theme) {
    painter.setFont(drawingFont(11));
    for (const auto& level : plot.levels) {
        if (!canShow(plot.y, level.y)) continue;
        const double y = viewport.pixelY(positionOf(plot.y, level.y));
        const auto& area = viewport.area;
        painter.setPen(QPen(level.isPassMark ? theme.error : theme.muted, 1, Qt::DashLine));
        painter.drawLine(QLineF(area.left(), y, area.right(), y));
        // A bandwidth's mark is often just under the ceiling, and a latency's just over the curve.
        const bool below = level.isPassMark && plot.y.quantity != Quantity::Time;
        painter.drawText(QPointF(area.left() + 6, below ? y + 13 : y - 4), level.label);
    }
}

void paintLandmarks(QPainter& painter, const Plot& plot, const Viewport& viewport, const Colours& theme) {
    painter.setFont(drawingFont(10));
    painter.setPen(QPen(theme.muted, 1, Qt::DotLine));
    double labelY = viewport.area.top() - 2;
    for (const auto& landmark : plot.landmarks) {
        const double position = positionOf(plot.x, landmark.x);
        if (position < viewport.x.low || position > viewport.x.high) continue;
        const double x = viewport.pixelX(position);
        labelY += 12;
        painter.drawLine(QLineF(x, viewport.area.top(), x, viewport.area.bottom()));
        const double length = QFontMetricsF(painter.font()).horizontalAdvance(landmark.label) + 4;
        const double left =
            x + length <= viewport.area.right() ? x + 4 : std::max(x - length, viewport.area.left());
        painter.drawText(QPointF(left, labelY), landmark.label);
    }
}

// The boxes of several curves stand side by side.
double boxOffsetOf(const Plot& plot, const Curve& curve) {
    const auto place = static_cast<double>(&curve - plot.curves.data());
    return (place - static_cast<double>(plot.curves.size() - 1) / 2) * (boxWidth + 4);
}

void paintMarks(QPainter& painter, const Plot& plot, const Curve& curve, const Viewport& viewport,
                const Colours& theme) {
    const bool spread = showsSpread(plot, curve);
    const bool dots =
        curve.samples.size() == 1 || !curve.joined || (curve.markers && spread && curve.samples.size() <= 80);
    const auto colour = theme.series(curve.colour);
    for (const auto& sample : curve.samples) {
        if (!isDrawable(plot, sample.x, sample.y)) continue;
        painter.save();
        if (sample.box) painter.translate(boxOffsetOf(plot, curve), 0);
        if (const auto& bar = sample.interval;
            spread && bar && canShow(plot.y, bar->low) && canShow(plot.y, bar->high)) {
            const auto low = viewport.pixel(plot, sample.x, bar->low);
            const auto high = viewport.pixel(plot, sample.x, bar->high);
            const QPointF cap(2.5, 0);
            painter.setPen(QPen(colour, 1));
            painter.drawLines(QList<QLineF>{{low, high}, {low - cap, low + cap}, {high - cap, high + cap}});
        }
        const auto centre = viewport.pixel(plot, sample.x, sample.y);
        if (const auto& box = sample.box) {
            const QPointF half(boxWidth / 2, 0);
            painter.setPen(QPen(colour, 1.3));
            painter.setBrush(theme.tint(colour, 0.25));
            painter.drawRect(QRectF(viewport.pixel(plot, sample.x, box->high) - half,
                                    viewport.pixel(plot, sample.x, box->low) + half));
            painter.drawLine(centre - half, centre + half);
        }
        if (sample.fewSamples) {
            painter.setPen(QPen(colour, 1.3));
            painter.setBrush(theme.canvas);
            painter.drawEllipse(centre, 3.2, 3.2);
        } else if (dots) {
            painter.setPen(Qt::NoPen);
            painter.setBrush(colour);
            painter.drawEllipse(centre, 2.6, 2.6);
        }
        painter.restore();
    }
}

// The left end of each curve's entry, from the legend's top left corner.
std::vector<QPointF> legendPlaces(const Plot& plot, double width) {
    const QFontMetricsF metrics(drawingFont(11));
    std::vector<QPointF> places;
    QPointF next(10, legendLine / 2);
    for (const auto& curve : plot.curves) {
        const double entry = swatchWidth + 24 + metrics.horizontalAdvance(curve.label);
        if (!places.empty() && next.x() + entry > width) next = {10, next.y() + legendLine};
        places.push_back(next);
        next.rx() += entry;
    }
    return places;
}

} // namespace

class Renderer::Lines {
public:
    Lines() : m_chart(new QChart), m_x(new QValueAxis), m_y(new QValueAxis) {
        m_scene.setItemIndexMethod(QGraphicsScene::NoIndex);
        m_scene.addItem(m_chart);
        m_chart->legend()->hide();
        m_chart->setBackgroundVisible(false);
        m_x->hide();
        m_y->hide();
        m_chart->addAxis(m_x, Qt::AlignBottom);
        m_chart->addAxis(m_y, Qt::AlignLeft);
    }

    void paint(QPainter& painter, const Plot& plot, const Viewport& viewport, const Colours& theme) {
        const QRectF source({}, viewport.area.size());
        m_chart->setGeometry(source);
        m_chart->setPlotArea(source);
        m_x->setRange(viewport.x.low, viewport.x.high);
        m_y->setRange(viewport.y.low, viewport.y.high);
        std::size_t bands = 0;
        for (std::size_t i = 0; i < plot.curves.size(); ++i) {
            setLine(i, plot, plot.curves[i], theme);
            if (showsSpread(plot, plot.curves[i])) setBand(bands++, plot, plot.curves[i], theme);
        }
        dropFrom(m_lines, plot.curves.size());
        dropFrom(m_bands, bands);
        m_chart->layout()->activate();
        m_scene.render(&painter, viewport.area, source, Qt::IgnoreAspectRatio);
    }

private:
    template <class Kind>
    Kind* adopt(Kind* series) {
        m_chart->addSeries(series);
        series->attachAxis(m_x);
        series->attachAxis(m_y);
        return series;
    }

    template <class Kind>
    void dropFrom(std::vector<Kind*>& pool, std::size_t first) {
        for (; pool.size() > first; pool.pop_back()) {
            m_chart->removeSeries(pool.back());
            delete pool.back();
        }
    }

    void setLine(std::size_t index, const Plot& plot, const Curve& curve, const Colours& theme) {
        if (index == m_lines.size()) m_lines.push_back(adopt(new QLineSeries));
        QList<QPointF> points;
        for (const auto& sample : curve.samples)
            if (curve.joined && isDrawable(plot, sample.x, sample.y))
                points.append({positionOf(plot.x, sample.x), positionOf(plot.y, sample.y)});
        auto pen = penOf(curve, theme);
        // Thin lines keep a crowd legible, and Qt draws them several times faster.
        if (plot.curves.size() > 12 && !curve.emphasised) pen.setWidth(1);
        m_lines[index]->setPen(pen);
        m_lines[index]->replace(points);
    }

    void setBand(std::size_t index, const Plot& plot, const Curve& curve, const Colours& theme) {
        if (index == m_bands.size()) {
            auto* band = new QAreaSeries;
            band->setUpperSeries(new QLineSeries(band));
            band->setLowerSeries(new QLineSeries(band));
            m_bands.push_back(adopt(band));
        }
        QList<QPointF> lower;
        QList<QPointF> upper;
        const auto add = [&](double x, Range band) {
            if (!isDrawable(plot, x, band.low) || !isDrawable(plot, x, band.high)) return;
            lower.append({positionOf(plot.x, x), positionOf(plot.y, band.low)});
            upper.append({positionOf(plot.x, x), positionOf(plot.y, band.high)});
        };
        // Where it is not known it breaks off square, since a taper would read as a narrow spread.
        const auto& samples = curve.samples;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            const double x = samples[i].x, y = samples[i].y;
            const auto& band = samples[i].band;
            if (!band) continue;
            if (i > 0 && !samples[i - 1].band) add(x, {y, y});
            add(x, *band);
            if (i + 1 < samples.size() && !samples[i + 1].band) add(x, {y, y});
        }
        auto fill = theme.series(curve.colour);
        fill.setAlphaF(theme.dark ? 0.2F : 0.15F);
        m_bands[index]->setPen(Qt::NoPen);
        m_bands[index]->setBrush(fill);
        m_bands[index]->lowerSeries()->replace(lower);
        m_bands[index]->upperSeries()->replace(upper);
    }

    QGraphicsScene m_scene;
    QChart* m_chart;
    QValueAxis* m_x;
    QValueAxis* m_y;
    std::vector<QLineSeries*> m_lines;
    std::vector<QAreaSeries*> m_bands;
};

Viewport Viewport::within(const QRectF& whole, const Plot& plot, Range x, Range y) {
    const auto area = whole.adjusted(74, 30, -22, -tickRowHeight - heightOfLanes(plot));
    return {{area.topLeft(), area.size().expandedTo({1, 1})}, x, y};
}

QPointF Viewport::pixel(const Plot& plot, double xValue, double yValue) const {
    return {pixelX(positionOf(plot.x, xValue)), pixelY(positionOf(plot.y, yValue))};
}

Renderer::Renderer() = default;
Renderer::~Renderer() = default;

void Renderer::paint(QPainter& painter, const QRectF& whole, const Plot& plot, const Viewport& viewport,
                     const Colours& theme) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.fillRect(whole, theme.canvas);
    paintTitles(painter, whole, plot, theme);
    if (plot.empty()) {
        painter.setFont(drawingFont(13));
        painter.setPen(theme.muted);
        painter.drawText(whole.adjusted(30, 24, -30, 0), Qt::AlignCenter | Qt::TextWordWrap, plot.emptyText);
    } else {
        paintAxes(painter, plot, viewport, theme);
        paintLanes(painter, plot, viewport, viewport.area.bottom() + tickRowHeight, theme);
        paintCells(painter, plot, viewport, theme);
        painter.setClipRect(viewport.area.adjusted(-3, -3, 3, 3));
        paintLevels(painter, plot, viewport, theme);
        paintLandmarks(painter, plot, viewport, theme);
        if (!m_lines) m_lines = std::make_unique<Lines>();
        m_lines->paint(painter, plot, viewport, theme);
        for (const auto& curve : plot.curves) paintMarks(painter, plot, curve, viewport, theme);
    }
    painter.restore();
}

void paintSwatch(QPainter& painter, const QPointF& left, const Curve& curve, const Colours& theme) {
    auto pen = penOf(curve, theme);
    pen.setWidthF(2.4);
    painter.setPen(pen);
    if (curve.joined) return painter.drawLine(left, left + QPointF(swatchWidth, 0));
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setBrush(pen.color());
    painter.drawEllipse(left + QPointF(swatchWidth / 2, 0), 2.2, 2.2);
    painter.restore();
}

double legendHeight(const Plot& plot, double width) {
    return plot.curves.empty() ? 0 : legendPlaces(plot, width).back().y() + legendLine / 2 + 4;
}

void paintPlot(QPainter& painter, const QRectF& area, const Plot& plot, const Colours& theme) {
    const auto chart = area.adjusted(0, 0, 0, -legendHeight(plot, area.width()));
    const auto x = fitX({&plot});
    painter.save();
    painter.fillRect(area, theme.canvas);
    Renderer().paint(painter, chart, plot, Viewport::within(chart, plot, x, fitY({&plot}, x)), theme);
    painter.setFont(drawingFont(11));
    const QFontMetricsF metrics(painter.font());
    const auto places = legendPlaces(plot, area.width());
    for (std::size_t i = 0; i < places.size(); ++i) {
        const auto left = chart.bottomLeft() + places[i];
        paintSwatch(painter, left, plot.curves[i], theme);
        painter.setPen(theme.text);
        painter.drawText(
            left + QPointF(swatchWidth + 6, 4),
            metrics.elidedText(plot.curves[i].label, Qt::ElideRight, area.width() - swatchWidth - 20));
    }
    painter.restore();
}

} // namespace rdmascope
