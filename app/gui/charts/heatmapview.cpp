#include "app/gui/charts/heatmapview.h"

#include "app/gui/theme/plaintext.h"

#include <QMenu>
#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace rdmascope {

HeatMapView::HeatMapView(QWidget* parent) : QWidget(parent) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(300, 140);
    setAccessibleName("Heat map of pairs");
}

void HeatMapView::setMap(std::shared_ptr<const HeatMap> map) {
    if (map && (!m_map || map->nodeCount() != m_map->nodeCount())) {
        m_window = map->whole();
        m_current.reset();
    }
    m_map = std::move(map);
    update();
}

QRectF HeatMapView::cellBox(int row, int column) const {
    const auto cells = m_map->cellsArea(rect(), m_window);
    const auto size = cells.size() / m_window.count;
    return {cells.topLeft() +
                QPointF((column - m_window.column) * size.width(), (row - m_window.row) * size.height()),
            size};
}

std::optional<QPoint> HeatMapView::placeAt(const QPointF& pixel) const {
    if (!m_map || !m_map->cellsArea(rect(), m_window).contains(pixel)) return std::nullopt;
    const auto first = cellBox(0, 0);
    return QPoint(static_cast<int>((pixel.x() - first.left()) / first.width()),
                  static_cast<int>((pixel.y() - first.top()) / first.height()));
}

void HeatMapView::setWindow(HeatMap::Window window) {
    const int room = m_map->nodeCount() - window.count;
    m_window = {std::clamp(window.row, 0, room), std::clamp(window.column, 0, room), window.count};
    update();
}

void HeatMapView::pick() {
    if (const auto* cell = m_map && m_current ? m_map->cellAt(m_current->y(), m_current->x()) : nullptr)
        emit pairPicked(cell->series);
}

bool HeatMapView::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto place = placeAt(help->pos());
    const auto* cell = place ? m_map->cellAt(place->y(), place->x()) : nullptr;
    QToolTip::showText(help->globalPos(), cell ? plainToolTip(m_map->describe(*cell)) : QString(), this);
    return true;
}

void HeatMapView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!m_map) return painter.fillRect(rect(), colours().canvas);
    m_map->paint(painter, rect(), m_window, colours());
    const auto* cell = m_current ? m_map->cellAt(m_current->y(), m_current->x()) : nullptr;
    if (!cell) return;
    painter.setPen(QPen(colours().text, 2));
    painter.setFont(drawingFont(12, true));
    painter.drawText(QRect(0, 4, width() - 12, 20), Qt::AlignRight | Qt::AlignVCenter,
                     m_map->describe(*cell));
    painter.setClipRect(m_map->cellsArea(rect(), m_window).adjusted(-2, -2, 2, 2));
    painter.drawRect(cellBox(m_current->y(), m_current->x()));
}

void HeatMapView::mousePressEvent(QMouseEvent* event) {
    m_grabbed = m_current = event->button() == Qt::LeftButton ? placeAt(event->position()) : std::nullopt;
    m_panned = false;
}

void HeatMapView::mouseMoveEvent(QMouseEvent* event) {
    const auto place = placeAt(event->position());
    if (m_grabbed && place && *place != *m_grabbed) {
        const auto shift = *m_grabbed - *place;
        m_panned = true;
        setWindow({m_window.row + shift.y(), m_window.column + shift.x(), m_window.count});
    } else if (std::exchange(m_current, place) != place) {
        update();
    }
}

void HeatMapView::mouseReleaseEvent(QMouseEvent* /*event*/) {
    if (std::exchange(m_grabbed, std::nullopt) && !m_panned) pick();
}

void HeatMapView::wheelEvent(QWheelEvent* event) {
    const auto place = placeAt(event->position());
    if (!place || event->angleDelta().y() == 0) return;
    const int wanted = event->angleDelta().y() > 0 ? m_window.count * 3 / 4 : m_window.count * 4 / 3 + 1;
    const int count = std::min(std::max(wanted, 4), m_map->nodeCount());
    setWindow({place->y() - (place->y() - m_window.row) * count / m_window.count,
               place->x() - (place->x() - m_window.column) * count / m_window.count, count});
}

void HeatMapView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const QPoint move((key == Qt::Key_Right) - (key == Qt::Key_Left),
                      (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (key == Qt::Key_Return || key == Qt::Key_Enter) return pick();
    if (m_map && key == Qt::Key_Home) return setWindow(m_map->whole());
    if (!m_map || m_map->nodeCount() == 0 || move.isNull()) return QWidget::keyPressEvent(event);
    const auto next = m_current.value_or(QPoint()) + move;
    const int row = std::clamp(next.y(), 0, m_map->nodeCount() - 1);
    const int column = std::clamp(next.x(), 0, m_map->nodeCount() - 1);
    m_current = QPoint(column, row);
    setWindow({std::clamp(m_window.row, row - m_window.count + 1, row),
               std::clamp(m_window.column, column - m_window.count + 1, column), m_window.count});
}

void HeatMapView::contextMenuEvent(QContextMenuEvent* event) {
    if (!m_map) return;
    QMenu menu(this);
    addPictureActions(menu, [map = m_map] { return pictureOf(map); });
    menu.addSeparator();
    menu.addAction("&Reset zoom", [this] {
        if (m_map) setWindow(m_map->whole());
    });
    menu.exec(event->globalPos());
}

} // namespace rdmascope
