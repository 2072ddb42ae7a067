#include "app/gui/results/comparepage.h"

#include "app/gui/compare/compareview.h"

#include <QVBoxLayout>

namespace rdmascope {

ComparePage::ComparePage(Workbench& bench) : ViewPage(bench.view), m_compare(new CompareView) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_compare);
    connect(&bench.live, &LiveRun::started, this, [this] { m_compare->setBusy(true); });
    connect(&bench.live, &LiveRun::finished, this, [this](const SnapshotPtr& snapshot) {
        m_compare->setBusy(false);
        m_compare->runFinished(runOf(snapshot));
    });
}

void ComparePage::refresh() {
    std::vector<ComparedRun> runs;
    for (const auto& shown : view().runs())
        if (shown.snapshot->run.status != Status::Running)
            runs.push_back({runOf(shown.snapshot), shown.name});
    const bool hasNoRival = view().runs().size() == 1 &&
                            view().currentRun()->snapshot->summary.focus.view != Focus::View::Comparison;
    if (hasNoRival && view().baseline()) runs.insert(runs.begin(), {view().baseline()->run, "Baseline"});
    if (std::exchange(m_unit, view().unit()) != view().unit()) m_compare->setRateUnit(m_unit);
    m_compare->setRuns(std::move(runs));
}

} // namespace rdmascope
