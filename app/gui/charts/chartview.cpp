#include "app/gui/charts/chartview.h"

#include "app/gui/charts/scale.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace rdmascope {

ChartView::ChartView(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(180, 96);
    setAccessibleDescription(
        "Arrow keys move the crosshair, plus and minus zoom, and Home shows everything.");
}

void ChartView::setPlot(const Plot& plot, Range xPositions, Range yPositions) {
    if (plot == m_plot && xPositions == m_x && yPositions == m_y) return;
    m_plot = plot;
    m_x = xPositions;
    m_y = yPositions;
    m_drawn = {};
    setAccessibleName(plot.title + " chart");
    update();
}

void ChartView::setCrosshair(std::optional<double> x) {
    if (std::exchange(m_crosshair, x) != x) update();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
    if (const auto pixels = size() * devicePixelRatioF(); m_drawn.size() != pixels) {
        m_drawn = QPixmap(pixels);
        m_drawn.setDevicePixelRatio(devicePixelRatioF());
        QPainter painter(&m_drawn);
        m_renderer.paint(painter, rect(), m_plot, viewport(), colours());
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, m_drawn);
    if (m_plot.empty()) return;
    const auto area = viewport().area;
    painter.setClipRect(area.adjusted(-5, -5, 5, 5));
    if (m_crosshair && canShow(m_plot.x, *m_crosshair)) paintCrosshair(painter, *m_crosshair);
    if (m_drag) {
        auto shade = colours().accent;
        shade.setAlpha(40);
        painter.fillRect(draggedArea(), shade);
    }
}

void ChartView::paintCrosshair(QPainter& painter, double x) const {
    const auto view = viewport();
    const double pixel = std::floor(view.pixelX(positionOf(m_plot.x, x))) + 0.5;
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(hasFocus() ? colours().accent : colours().muted);
    painter.drawLine(QLineF(pixel, view.area.top(), pixel, view.area.bottom()));
    for (const auto& curve : m_plot.curves) {
        const auto* sample = sampleAt(curve, m_plot.x, x);
        if (!sample || !canShow(m_plot.y, sample->y)) continue;
        painter.setPen(QPen(colours().series(curve.colour), 2));
        painter.setBrush(sample->fewSamples ? colours().canvas : colours().series(curve.colour));
        painter.drawEllipse(view.pixel(m_plot, sample->x, sample->y), 3.5, 3.5);
    }
}

void ChartView::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange) m_drawn = {};
    QWidget::changeEvent(event);
}

std::optional<double> ChartView::nearestX(double pixel) const {
    const double wanted = viewport().positionX(pixel);
    const auto distance = [&](double x) { return std::abs(positionOf(m_plot.x, x) - wanted); };
    std::optional<double> nearest;
    for (const auto& curve : m_plot.curves)
        for (const auto& sample : curve.samples)
            if (!nearest || distance(sample.x) < distance(*nearest)) nearest = sample.x;
    return nearest;
}

// A sample with a story can be hit among many that are nearly at the same time.
std::optional<double> ChartView::pickedX(QPointF pixel) const {
    auto picked = nearestX(pixel.x());
    double least = 10;
    for (const auto& curve : m_plot.curves)
        for (const auto& sample : curve.samples) {
            if (sample.story.isEmpty()) continue;
            if (const double distance = QLineF(viewport().pixel(m_plot, sample.x, sample.y), pixel).length();
                distance < least) {
                least = distance;
                picked = sample.x;
            }
        }
    return picked;
}

int ChartView::nearestCurve(double x, double pixelY) const {
    int id = -1;
    double least = INFINITY;
    for (const auto& curve : m_plot.curves) {
        const auto* sample = sampleAt(curve, m_plot.x, x);
        if (!sample) continue;
        if (const double distance = std::abs(viewport().pixel(m_plot, x, sample->y).y() - pixelY);
            distance < least) {
            least = distance;
            id = curve.id;
        }
    }
    return id;
}

// A drag spans the axis that it mostly follows.
QRectF ChartView::draggedArea() const {
    const auto area = viewport().area;
    const auto box = QRectF(m_drag->p1(), m_drag->p2()).normalized();
    if (box.height() > box.width()) return {area.left(), box.top(), area.width(), box.height()};
    return {box.left(), area.top(), box.width(), area.height()};
}

void ChartView::zoomAbout(double position, double factor) {
    emit zoomed(Range{position - (position - m_x.low) * factor, position + (m_x.high - position) * factor});
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton) m_drag = QLineF(event->position(), event->position());
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    if (m_drag) {
        m_drag->setP2(event->position());
        update();
    }
    emit hovered(pickedX(event->position()));
}

void ChartView::mouseReleaseEvent(QMouseEvent* event) {
    if (!m_drag) return;
    const auto box = QRectF(m_drag->p1(), event->position()).normalized();
    m_drag.reset();
    update();
    const auto view = viewport();
    if (box.height() > std::max(box.width(), 8.0))
        emit zoomedVertically(m_plot.title, {view.positionY(box.bottom()), view.positionY(box.top())});
    else if (box.width() > 8)
        emit zoomed(Range{view.positionX(box.left()), view.positionX(box.right())});
    else if (const auto x = pickedX(event->position()))
        emit picked(*x, nearestCurve(*x, event->position().y()));
}

void ChartView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    emit zoomReset();
}

void ChartView::wheelEvent(QWheelEvent* event) {
    const auto turn = QPointF(event->angleDelta()) / 120;
    if (std::abs(turn.x()) > std::abs(turn.y()) || event->modifiers().testFlag(Qt::ShiftModifier)) {
        const double shift = -(turn.x() + turn.y()) * (m_x.high - m_x.low) / 10;
        emit zoomed(Range{m_x.low + shift, m_x.high + shift});
    } else {
        zoomAbout(viewport().positionX(event->position().x()), std::pow(0.8, turn.y()));
    }
}

void ChartView::keyPressEvent(QKeyEvent* event) {
    const double centre = m_crosshair ? positionOf(m_plot.x, *m_crosshair) : (m_x.low + m_x.high) / 2;
    switch (event->key()) {
    case Qt::Key_Left:
        return emit stepped(-1);
    case Qt::Key_Right:
        return emit stepped(1);
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return zoomAbout(centre, 0.7);
    case Qt::Key_Minus:
        return zoomAbout(centre, 1 / 0.7);
    case Qt::Key_Home:
        return emit zoomReset();
    default:
        QWidget::keyPressEvent(event);
    }
}

void ChartView::leaveEvent(QEvent* /*event*/) {
    emit hovered(std::nullopt);
}

} // namespace rdmascope
