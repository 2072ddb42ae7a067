// The tabs that show results, and the switches that they share.
#pragma once

#include "app/gui/results/pathpanel.h"
#include "app/gui/theme/headlinelabel.h"

#include <QTabWidget>

class QComboBox;
class QStackedWidget;

namespace rdmascope {

class ChartPage;
class CompareView;
class FabricView;
class NodeView;
class TrendPage;
class WelcomePage;

class ResultTabs : public QTabWidget {
    Q_OBJECT
public:
    enum Tab { Curves, Distribution, Timeline, Matrix, Table, Compare, Trend, Node, Fabric };

    ResultTabs(Workbench& bench, PathPanel& path);

    WelcomePage& welcome() { return *m_welcome; }
    CompareView& compareView() { return *m_compare; }
    NodeView& nodeView() { return *m_node; }
    FabricView& fabricView() { return *m_fabric; }

    // Of the comparison or the trend, while that is what is shown.
    std::optional<HeadlineText> headline() const;

    // Goes to the view that answers for the runs that have just been opened.
    void showAnswer();
    void chooseTab(int tab); // as the user, whose choice then stands

signals:
    void headlineChanged();

private:
    QWidget* makeSwitches();
    void showSwitches();
    void listTests();
    Tab tabOfAnswer() const;
    void followRun();
    void showTopology();

    Workbench& m_bench;
    PathPanel& m_path;
    QStackedWidget* m_first; // the curves, or the welcome
    WelcomePage* m_welcome;
    ChartPage* m_curves;
    CompareView* m_compare = nullptr;
    TrendPage* m_trend;
    NodeView* m_node;
    FabricView* m_fabric;
    QComboBox* m_test; // of a file with more series than one chart shows
    QComboBox* m_size;
    QComboBox* m_statistic;
    QComboBox* m_unit;
    std::vector<Bytes> m_sizes;
    std::pair<RunId, Focus::View> m_followed;
    bool m_userChoseTab = false; // since the current run became that
};

} // namespace rdmascope
