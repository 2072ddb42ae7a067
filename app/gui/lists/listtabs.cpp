#include "app/gui/lists/listtabs.h"

#include "app/gui/lists/detailspanel.h"
#include "app/gui/lists/logpanel.h"
#include "app/gui/theme/glyphs.h"
#include "app/gui/theme/plaintext.h"

#include <QTabBar>

namespace rdmascope {

ListTabs::ListTabs(RunsModel& runs, ViewState& view)
    : m_runs(new RunsPanel(runs)), m_findings(new FindingsPanel(view)) {
    tabBar()->setAccessibleName("Runs, findings, details and log");
    setIconSize({14, 14});
    addTab(m_runs, "Runs");
    addTab(m_findings, "Findings");
    addTab(new DetailsPanel(view), "Details");
    addTab(new LogPanel(view), "Log");
    setCornerWidget(m_runs->controls());
    connect(this, &QTabWidget::currentChanged, this,
            [this] { m_runs->controls()->setVisible(currentWidget() == m_runs); });
    connect(&view, &ViewState::changed, this, [this, &view] { countFindings(view.currentRun()); });
}

void ListTabs::countFindings(const ShownRun* run) {
    const auto count = run ? groupsOf(run->snapshot->diagnosis.findings).size() : 0;
    const auto title = count == 0 ? QString("Findings") : "Findings " + QString::number(count);
    const int tab = indexOf(m_findings);
    const auto gravest =
        count == 0 ? QString() : qt(nameOf(run->snapshot->diagnosis.findings.front().severity));
    if (tabText(tab) == title && tabWhatsThis(tab) == gravest) return;
    setTabText(tab, title);
    setTabWhatsThis(tab, gravest);
    setTabIcon(tab, count == 0
                        ? QIcon()
                        : badgeIcon(static_cast<Tone>(run->snapshot->diagnosis.findings.front().severity)));
}

void ListTabs::showFinding(int index) {
    setCurrentWidget(m_findings);
    m_findings->reveal(index);
}

void ListTabs::searchRuns() {
    setCurrentWidget(m_runs);
    m_runs->focusSearch();
}

} // namespace rdmascope
