// The tabs that show results, and the switches that they share.
#pragma once

#include "app/gui/results/pathpanel.h"

#include <QTabWidget>

class QComboBox;
class QStackedWidget;

namespace rdmascope {

class ChartPage;
class CompareView;
class FabricView;
class NodeView;
class WelcomePage;

class ResultTabs : public QTabWidget {
    Q_OBJECT
public:
    enum Tab { Curves, Distribution, Timeline, Matrix, Table, Compare, Node, Fabric };

    ResultTabs(Workbench& bench, PathPanel& path);

    WelcomePage& welcome() { return *m_welcome; }
    CompareView& compareView() { return *m_compare; }
    NodeView& nodeView() { return *m_node; }
    FabricView& fabricView() { return *m_fabric; }

private:
    QWidget* makeSwitches();
    void showSwitches();
    void followRun();
    void showTopology();

    Workbench& m_bench;
    PathPanel& m_path;
    QStackedWidget* m_first; // the curves, or the welcome
    WelcomePage* m_welcome;
    ChartPage* m_curves;
    CompareView* m_compare = nullptr;
    NodeView* m_node;
    FabricView* m_fabric;
    QComboBox* m_size;
    QComboBox* m_statistic;
    QComboBox* m_unit;
    std::vector<Bytes> m_sizes;
    std::pair<RunId, bool> m_followed; // the current run, and whether it has a matrix
};

} // namespace rdmascope
