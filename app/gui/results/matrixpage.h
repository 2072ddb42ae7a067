// The Matrix tab: the current run's pairs as a heat map, beside the state of each node.
#pragma once

#include "app/gui/charts/heatmapview.h"
#include "app/gui/state/viewpage.h"

class QComboBox;
class QLabel;

namespace rdmascope {

class FabricView;
class NodesPanel;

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
    NodesPanel* m_nodes;
    std::pair<RunId, bool> m_opened; // the run that the picker was set for, and whether it had ended
    RunId m_mapped = RunId::None;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
