// The Matrix tab: the current run's pairs as a heat map.
#pragma once

#include "app/gui/charts/heatmapview.h"
#include "app/gui/state/viewpage.h"

class QComboBox;
class QLabel;

namespace rdmascope {

class FabricView;

class MatrixPage : public ViewPage {
    Q_OBJECT
public:
    MatrixPage(ViewState& view, const FabricView& fabric);

signals:
    void pairOpened();

protected:
    void refresh() override;

private:
    void listMatrices(const std::vector<Matrix>& matrices);

    const FabricView& m_fabric;
    QWidget* m_controls;
    QComboBox* m_matrix;
    QComboBox* m_order;
    QLabel* m_summary;
    QLabel* m_empty;
    HeatMapView* m_heatMap;
    RunId m_mapped = RunId::None;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
