// Charts that share their horizontal axis, with one crosshair, one zoom and a read-out beside them.
#pragma once

#include "app/gui/charts/chartoptions.h"
#include "app/gui/charts/picture.h"

#include <QWidget>

class QGridLayout;
class QMenu;
class QToolButton;

namespace rdmascope {

class ChartView;
class Readout;

class ChartPane : public QWidget {
    Q_OBJECT
public:
    explicit ChartPane(QWidget* parent = nullptr);

    // Row by row, and the plots of a row share their vertical axis too. A lone column is laid on its side
    // where its charts would be too low. The zoom is kept.
    void setPlots(std::vector<Plot> plots, std::size_t columns = 1);
    const std::vector<Plot>& plots() const { return m_plots; } // as the options show them

    // Where the crosshair rests while the pointer is elsewhere; without one, at the first sample.
    void setSelectedX(std::optional<double> x);
    void resetZoom();

    QString readout() const;

signals:
    void xPicked(double x);
    void curvePicked(int curveId);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    // These are in chartmenu.cpp. A plot's index limits the menu to that one.
    void fillMenu(QMenu& menu, std::optional<std::size_t> plot);
    void addScaleActions(QMenu& menu, const std::vector<Plot>& plots);

    ChartView* makeView();
    void applyOptions();
    void toggleCurve(const QString& label);
    void arrangeViews();
    std::vector<const Plot*> plotsFrom(std::size_t first, std::size_t count) const;
    void zoomTo(std::optional<Range> xPositions);
    void step(int direction);
    void showPlots();
    void showCrosshair();

    std::vector<Plot> m_given;
    ChartOptions m_options;
    std::vector<Plot> m_plots;
    std::size_t m_columns = 1;
    std::pair<std::size_t, std::size_t> m_arranged; // the views, and how many of them stand in a row
    std::vector<ChartView*> m_views;
    QGridLayout* m_grid;
    Readout* m_readout;
    QToolButton* m_unzoom;
    std::optional<Range> m_zoom;
    std::map<QString, Range> m_verticalZooms; // by title
    std::optional<double> m_selected;
    std::optional<double> m_hovered;
};

} // namespace rdmascope
