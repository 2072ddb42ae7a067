// The library of runs: search, sort, tick to overlay, name, run again, resume, set a baseline and move to the
// trash.
#pragma once

#include "app/gui/state/runsmodel.h"

#include <QWidget>

class QLineEdit;
class QTableView;

namespace rdmascope {

class RunFilter;

class RunsPanel : public QWidget {
    Q_OBJECT
public:
    explicit RunsPanel(RunsModel& runs);

    // The search box and buttons, for the tab bar's corner.
    QWidget* controls() const { return m_controls; }
    void focusSearch();

signals:
    void rerunRequested(const rdmascope::StoredRun& run);
    void resumeRequested(const rdmascope::StoredRun& run);
    void planRequested(const rdmascope::Plan& plan);
    void failed(const rdmascope::Failure& failure);

private:
    void makeActions();
    void makeControls();
    const RunsModel::Entry* currentEntry() const;
    void followCurrent();
    void editCurrent(int column);
    void tickSelected();
    void askToDiscard();
    void discard(const std::vector<RunId>& ids);

    RunsModel& m_runs;
    RunFilter* m_filter;
    QTableView* m_table;
    QWidget* m_controls;
    QLineEdit* m_search;
    QAction* m_again = nullptr;
    QAction* m_resume = nullptr;
    QAction* m_baseline = nullptr;
    QAction* m_usePlan = nullptr;
    QAction* m_discard = nullptr;
    std::vector<QAction*> m_edits;
    bool m_byUser = true; // whether a move of the table's cursor is the user's doing
};

} // namespace rdmascope
