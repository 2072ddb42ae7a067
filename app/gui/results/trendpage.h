// The Trend tab: one figure against the date, in all runs of the current run's plan, or in three or more
// ticked runs.
#pragma once

#include "app/gui/state/viewpage.h"
#include "app/gui/theme/headlinelabel.h"
#include "core/history/trend.h"

class QComboBox;

namespace rdmascope {

class ChartPane;

class TrendPage : public ViewPage {
    Q_OBJECT
public:
    TrendPage(ViewState& view, const RunsModel& runs);

    QComboBox* figurePicker() const { return m_figure; } // for the tab bar's corner
    std::optional<HeadlineText> headline() const;

signals:
    void drawn();

protected:
    void refresh() override;

private:
    // When this changes, the trend is read again.
    struct Subject {
        std::vector<std::filesystem::path> shownFiles;
        int knownRuns = 0;
        bool hasEnded = false;
        bool operator==(const Subject&) const = default;
    };

    Subject presentSubject() const;
    void take(Result<Trend> trend);
    void draw();

    const RunsModel& m_runs;
    ChartPane* m_pane;
    QComboBox* m_figure;
    Subject m_subject;
    std::optional<Trend> m_trend;
    QString m_whyNone;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
