// The tabs below the charts: runs, findings, details and log.
#pragma once

#include "app/gui/lists/findingspanel.h"
#include "app/gui/lists/runspanel.h"

#include <QTabWidget>

namespace rdmascope {

class ListTabs : public QTabWidget {
public:
    ListTabs(RunsModel& runs, ViewState& view);

    RunsPanel& runs() { return *m_runs; }
    FindingsPanel& findings() { return *m_findings; }

    void showFinding(int index);
    void searchRuns();

private:
    void countFindings(const ShownRun* run);

    RunsPanel* m_runs;
    FindingsPanel* m_findings;
};

} // namespace rdmascope
