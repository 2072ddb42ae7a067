// A heat map on screen: the wheel zooms, a drag pans, and a click or Enter picks a pair.
#pragma once

#include "app/gui/charts/heatmap.h"

#include <QWidget>

namespace rdmascope {

class HeatMapView : public QWidget {
    Q_OBJECT
public:
    explicit HeatMapView(QWidget* parent = nullptr);

    void setMap(std::shared_ptr<const HeatMap> map);
    const std::shared_ptr<const HeatMap>& map() const { return m_map; }
    QRectF cellBox(int row, int column) const;

signals:
    void pairPicked(SeriesId series);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    std::optional<QPoint> placeAt(const QPointF& pixel) const;
    void setWindow(HeatMap::Window window);
    void pick();

    std::shared_ptr<const HeatMap> m_map;
    HeatMap::Window m_window;
    std::optional<QPoint> m_current; // column and row
    std::optional<QPoint> m_grabbed;
    bool m_panned = false;
};

} // namespace rdmascope
