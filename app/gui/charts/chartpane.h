// Charts that share their horizontal axis, with one crosshair, one zoom and a read-out beside them.
#pragma once

#include "app/gui/charts/picture.h"

#include <QWidget>

class QGridLayout;
class QPushButton;

namespace rdmascope {

class ChartView;
class Readout;

class ChartPane : public QWidget {
    Q_OBJECT
public:
    explicit ChartPane(QWidget* parent = nullptr);

    // Row by row. Plots that stand side by side share their vertical axis too. The zoom is kept.
    void setPlots(std::vector<Plot> plots, std::size_t columns = 1);
    const std::vector<Plot>& plots() const { return m_plots; }

    // Where the crosshair rests while the pointer is elsewhere; without one, at the first sample.
    void setSelectedX(std::optional<double> x);
    void resetZoom() { zoomTo(std::nullopt); }

    Picture picture() const { return pictureOf(m_plots); }
    QString readout() const;

signals:
    void xPicked(double x);
    void curvePicked(int curveId);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    ChartView* makeView();
    std::vector<const Plot*> plotsFrom(std::size_t first, std::size_t count) const;
    void zoomTo(std::optional<Range> xPositions);
    void step(int direction);
    void showPlots();
    void showCrosshair();

    std::vector<Plot> m_plots;
    std::size_t m_columns = 1;
    std::vector<ChartView*> m_views;
    QGridLayout* m_grid;
    Readout* m_readout;
    QPushButton* m_unzoom;
    std::optional<Range> m_zoom;
    std::optional<double> m_selected;
    std::optional<double> m_hovered;
};

} // namespace rdmascope
