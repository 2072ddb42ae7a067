// The Compare view: the verdict, the evidence and what differs, with Confirm and Bisect.
#pragma once

#include "app/gui/compare/comparepages.h"
#include "app/gui/state/jobs.h"
#include "app/gui/theme/headlinelabel.h"
#include "core/compare/bisect.h"

class QLabel;
class QPushButton;
class QStackedLayout;

namespace rdmascope {

struct ComparedRun {
    std::shared_ptr<const Run> run;
    QString name; // as the list of runs has it
    bool operator==(const ComparedRun&) const = default;
};

class CompareView : public QWidget {
    Q_OBJECT
public:
    explicit CompareView(QWidget* parent = nullptr);

    // The first is the baseline until the user picks another. Of one run, the variants or the series are
    // compared. The work is done off the GUI thread, and only while the view is shown.
    void setRuns(std::vector<ComparedRun> runs);
    void setRateUnit(RateUnit unit);
    void setBusy(bool busy); // while something runs, Confirm and Bisect wait

    std::optional<HeadlineText> headline() const; // nothing while there is nothing to compare

    // Takes every run that ends, and shows the outcome if it is one that was asked for here.
    void runFinished(const std::shared_ptr<const Run>& run);

signals:
    // From Confirm and Bisect. The plan comes from files, so its codeToApprove() may need approval.
    void rerunRequested(const rdmascope::Plan& plan, const QString& name);
    void reportRequested(
        const std::vector<std::shared_ptr<const rdmascope::Run>>& runs); // the baseline first
    void compared();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeToolRow();
    void addVerdictPages();
    void refresh();
    void present(std::shared_ptr<const Compared> compared);
    void listSidesAndTests();
    void showVerdicts();
    void showTest();
    void showTestOf(std::size_t pairing);
    void enableButtons();
    void confirm();
    void bisect();
    void request(const Plan& plan, const QString& name);
    void showConfirmation(const std::shared_ptr<const Run>& rerun);
    void showBisection(const Run& rerun);

    // What was asked to run again, and of which comparison.
    struct Rerun {
        Plan plan;
        std::shared_ptr<const Compared> of;
        std::optional<Bisection> bisection;
        BisectOutcome outcome;
    };

    std::vector<ComparedRun> m_runs;
    std::shared_ptr<const Compared> m_stored; // of m_runs
    std::shared_ptr<const Compared> m_shown;  // that, or its confirmation
    std::optional<Rerun> m_rerun;
    RateUnit m_unit = RateUnit::Bits;
    QString m_baselineName;
    bool m_stale = true;
    bool m_busy = false;
    int m_generation = 0;

    QStackedLayout* m_stack;
    QLabel* m_empty;
    QComboBox* m_mode;
    QComboBox* m_baseline;
    QComboBox* m_test;
    QPushButton* m_confirm;
    QPushButton* m_bisect;
    Banner* m_outcome;
    ComparePages* m_pages;
    QLabel* m_verdicts;
    BlockTable* m_sides;
    QLabel* m_differencesTitle;
    BlockTable* m_differences;
    BlockTable* m_trials;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
