// One chart on screen. It reports what the pointer and keys ask for; its ChartPane decides.
#pragma once

#include "app/gui/charts/renderer.h"

#include <QPixmap>
#include <QWidget>

namespace rdmascope {

class ChartView : public QWidget {
    Q_OBJECT
public:
    explicit ChartView(QWidget* parent = nullptr);

    void setPlot(const Plot& plot, Range xPositions, Range yPositions);
    void setCrosshair(std::optional<double> x);

signals:
    void hovered(std::optional<double> x);
    void picked(double x, int curveId);
    void stepped(int direction);
    void zoomed(rdmascope::Range xPositions);
    void zoomedVertically(const QString& title, rdmascope::Range yPositions);
    void zoomReset();

protected:
    void paintEvent(QPaintEvent* event) override;
    void changeEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    Viewport viewport() const { return Viewport::within(rect(), m_plot, m_x, m_y); }
    std::optional<double> nearestX(double pixel) const;
    std::optional<double> pickedX(QPointF pixel) const;
    int nearestCurve(double x, double pixelY) const;
    QRectF draggedArea() const;
    void zoomAbout(double position, double factor);
    void paintCrosshair(QPainter& painter, double x) const;

    Plot m_plot;
    Range m_x{0, 1};
    Range m_y{0, 1};
    Renderer m_renderer;
    QPixmap m_drawn; // so that moving the crosshair draws no curve again
    std::optional<double> m_crosshair;
    std::optional<QLineF> m_drag; // in pixels, from where it began
};

} // namespace rdmascope
