#include "app/gui/results/resulttabs.h"

#include "app/gui/compare/compareview.h"
#include "app/gui/results/chartpages.h"
#include "app/gui/results/comparepage.h"
#include "app/gui/results/matrixpage.h"
#include "app/gui/results/tablepage.h"
#include "app/gui/results/trendpage.h"
#include "app/gui/results/welcomepage.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/topology/fabricview.h"
#include "app/gui/topology/nodeview.h"
#include "core/history/steps.h"

#include <QComboBox>
#include <QHBoxLayout>
#include <QStackedWidget>
#include <QTabBar>

namespace rdmascope {

ResultTabs::ResultTabs(Workbench& bench, PathPanel& path)
    : m_bench(bench),
      m_path(path),
      m_first(new QStackedWidget),
      m_welcome(new WelcomePage),
      m_curves(new ChartPage(bench.view, ChartPage::Kind::Curves)),
      m_trend(new TrendPage(bench.view, bench.runs)),
      m_node(new NodeView),
      m_fabric(new FabricView),
      m_test(new QComboBox),
      m_size(new QComboBox),
      m_statistic(new QComboBox),
      m_unit(new QComboBox) {
    tabBar()->setAccessibleName("Views of the results");
    m_first->addWidget(m_welcome);
    m_first->addWidget(m_curves);
    auto* matrix = new MatrixPage(bench.view, *m_fabric);
    addTab(m_first, "Curves");
    addTab(new ChartPage(bench.view, ChartPage::Kind::Distribution), "Distribution");
    addTab(new ChartPage(bench.view, ChartPage::Kind::Timeline), "Timeline");
    addTab(matrix, "Matrix");
    addTab(new TablePage(bench.view), "Table");
    auto* compare = new ComparePage(bench);
    m_compare = &compare->compareView();
    addTab(compare, "Compare");
    addTab(m_trend, "Trend");
    addTab(m_node, "Node");
    addTab(m_fabric, "Fabric");
    setCornerWidget(makeSwitches());

    connect(&bench.draft, &PlanDraft::changed, m_welcome,
            [this] { m_welcome->setNodeCount(m_bench.draft.plan().nodes.size()); });
    connect(matrix, &MatrixPage::pairOpened, this, [this] { chooseTab(Curves); });
    connect(this, &QTabWidget::tabBarClicked, this, &ResultTabs::chooseTab);
    connect(this, &QTabWidget::currentChanged, this, &ResultTabs::headlineChanged);
    connect(m_compare, &CompareView::compared, this, &ResultTabs::headlineChanged);
    connect(m_trend, &TrendPage::drawn, this, &ResultTabs::headlineChanged);
    connect(&bench.view, &ViewState::changed, this, &ResultTabs::followRun);
    connect(&bench.view, &ViewState::changed, this, &ResultTabs::showSwitches);
    connect(m_curves, &ChartPage::axisChanged, this, &ResultTabs::showSwitches);
    connect(this, &QTabWidget::currentChanged, this, &ResultTabs::showSwitches);
    connect(this, &QTabWidget::currentChanged, this, &ResultTabs::showTopology);
    // Out of sight, this tallest of the pages must not keep the findings below it from having their room.
    compare->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    connect(this, &QTabWidget::currentChanged, compare, [this, compare] {
        compare->setSizePolicy(QSizePolicy::Preferred,
                               currentWidget() == compare ? QSizePolicy::Preferred : QSizePolicy::Ignored);
    });
    connect(m_fabric, &FabricView::fabricChanged, &path, [this] { m_path.setFabric(m_fabric->fabric()); });
    connect(&path, &PathPanel::subjectChanged, this, &ResultTabs::showTopology);
    showSwitches();
}

QWidget* ResultTabs::makeSwitches() {
    for (const auto* name : namesOf(Statistic{})) m_statistic->addItem(name);
    m_unit->addItems({"Gb/s", "GB/s", "messages/s"});
    m_size->setMinimumContentsLength(7);
    m_size->setMaxVisibleItems(24);
    auto* switches = new QWidget;
    auto* row = new QHBoxLayout(switches);
    row->setContentsMargins(0, 2, 8, 3);
    row->setSpacing(4);
    row->addStretch();
    row->addWidget(m_trend->figurePicker());
    row->addWidget(m_curves->axisPicker());
    for (const auto& [box, name] : {std::pair{m_test, "Test shown"},
                                    {m_size, "Message size"},
                                    {m_statistic, "Latency statistic"},
                                    {m_unit, "Bandwidth unit"}}) {
        box->setAccessibleName(name);
        box->setToolTip(name);
        row->addWidget(box);
    }
    auto& view = m_bench.view;
    m_test->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_test->setMinimumContentsLength(7);
    connect(m_test, &QComboBox::activated, &view, [this, &view] {
        view.select(view.currentRun()->id, SeriesId(m_test->currentData().toULongLong()));
    });
    connect(m_size, &QComboBox::activated, this,
            [this](int index) { m_bench.view.selectSize(m_sizes.at(index)); });
    connect(m_statistic, &QComboBox::activated, &view,
            [&view](int index) { view.setStatistic(static_cast<Statistic>(index)); });
    connect(m_unit, &QComboBox::activated, this, [this](int index) {
        if (index < 2) m_bench.view.setUnit(static_cast<RateUnit>(index));
        m_curves->showMessageRate(index == 2);
    });
    return switches;
}

void ResultTabs::showSwitches() {
    const auto& view = m_bench.view;
    if (auto sizes = view.sizes(); sizes != m_sizes) {
        m_sizes = std::move(sizes);
        m_size->clear();
        for (const auto size : m_sizes) m_size->addItem(qt(formatBytes(size)));
    }
    if (const auto size = view.size())
        m_size->setCurrentIndex(static_cast<int>(std::ranges::find(m_sizes, *size) - m_sizes.begin()));
    const auto statistic =
        view.series() ? drawnStatistic(*view.series(), view.statistic()) : view.statistic();
    m_statistic->setCurrentIndex(static_cast<int>(statistic));
    if (m_unit->currentIndex() < 2) m_unit->setCurrentIndex(static_cast<int>(view.unit()));
    const bool any = view.currentRun() != nullptr;
    const int tab = currentIndex();
    const bool showsOneSize = tab == Curves && m_curves->showsOneSize();
    m_size->setVisible((!m_sizes.empty() && (tab == Distribution || tab == Timeline)) ||
                       (showsOneSize && m_sizes.size() > 1));
    m_curves->axisPicker()->setVisible(tab == Curves && m_curves->axisPicker()->count() > 1);
    listTests();
    m_test->setVisible(m_test->count() > 1 && tab == Curves);
    m_trend->figurePicker()->setVisible(any && tab == Trend);
    m_statistic->setVisible(any && !showsOneSize && (tab == Curves || tab == Matrix));
    const bool showsRates = tab != Distribution && tab != Node && tab != Fabric;
    m_unit->setVisible(any && showsRates);
}

void ResultTabs::listTests() {
    const auto& view = m_bench.view;
    m_test->clear();
    const auto* run = view.currentRun() ? &view.currentRun()->snapshot->run : nullptr;
    if (!run || !run->isImported() || view.traces().size() >= run->series.size()) return;
    for (const auto index : run->seriesIds())
        if (const auto test = qt(run->series[index].step.test); m_test->findText(test) < 0)
            m_test->addItem(test, static_cast<qulonglong>(index));
    m_test->setCurrentText(qt(view.series()->step.test));
}

std::optional<HeadlineText> ResultTabs::headline() const {
    if (currentIndex() == Compare) return m_compare->headline();
    return currentIndex() == Trend ? m_trend->headline() : std::nullopt;
}

ResultTabs::Tab ResultTabs::tabOfAnswer() const {
    const auto runs = m_bench.runs.shown();
    if (runs.size() >= fewestRunsForAStep) {
        const auto identity = identityOf(runs.front().snapshot->run.plan);
        const auto isOfThatPlan = [&](const ShownRun& shown) {
            return !shown.snapshot->run.isImported() && identityOf(shown.snapshot->run.plan) == identity;
        };
        if (std::ranges::all_of(runs, isOfThatPlan)) return Trend;
    }
    if (runs.size() > 1) return Compare;
    const auto view = runs.empty() ? Focus::View::Curves : runs.front().snapshot->summary.focus.view;
    if (view == Focus::View::Comparison) return Compare;
    if (view == Focus::View::Timeline) return Timeline;
    return view == Focus::View::Matrix ? Matrix : Curves;
}

void ResultTabs::chooseTab(int tab) {
    m_userChoseTab = true;
    setCurrentIndex(tab);
}

void ResultTabs::showAnswer() {
    setCurrentIndex(tabOfAnswer());
}

// A lone run goes to the view that shows its answer, unless the user has chosen one that suits any run.
void ResultTabs::followRun() {
    const auto* current = m_bench.view.currentRun();
    m_first->setCurrentIndex(current || m_bench.view.loading() ? 1 : 0);
    if (!current || current->snapshot->run.series.empty()) return;
    if (current->id != m_followed.first) m_userChoseTab = false;
    const std::pair followed(current->id, current->snapshot->summary.focus.view);
    if (std::exchange(m_followed, followed) == followed || m_bench.view.runs().size() > 1) return;
    const int tab = currentIndex();
    if (!m_userChoseTab && (tab == Curves || tab == Matrix || tab == Compare)) showAnswer();
}

void ResultTabs::showTopology() {
    const auto& run = m_path.snapshot()->run;
    if (currentIndex() == Fabric) m_fabric->setRun(run, m_path.snapshot()->matrices, m_path.series());
    if (currentIndex() != Node) return;
    m_node->setNodes(run.nodes);
    const auto* current = m_bench.view.currentRun();
    m_node->setCoreLatencies(current ? coreLatenciesOf(current->snapshot->run) : CoreLatencies());
    m_node->setEnds(m_path.series() ? run.series[*m_path.series()].step.ends : std::vector<End>());
}

} // namespace rdmascope
