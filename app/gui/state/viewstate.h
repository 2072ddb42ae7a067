// What is shown and what is selected, which charts, table, topology and findings all share.
#pragma once

#include "app/gui/charts/runplots.h"
#include "app/gui/state/runsmodel.h"
#include "core/history/baseline.h"

namespace rdmascope {

struct HeldBaseline {
    std::shared_ptr<const Run> run;
    BaselineVerdict verdict;
};

class ViewState : public QObject {
    Q_OBJECT
public:
    explicit ViewState(RunsModel& runs);

    const std::vector<ShownRun>& runs() const { return m_runs; }
    const ShownRun* currentRun() const;
    bool loading() const { return m_model.loading(); }

    // That of the current run's plan, if it is older than the run. It is read in the background.
    const std::optional<HeldBaseline>& baseline() const { return m_baseline; }

    // Of the current run. Until the user picks one, it is the one being measured, or else the one that shows
    // what is wrong, or else the first.
    std::optional<SeriesId> seriesIndex() const { return m_series; }
    const Series* series() const;

    // Of a run with many series, only those between the selected pair of nodes. Valid until changed().
    const std::vector<Trace>& traces() const { return m_traces; }

    // One that was measured: the user's choice, or else the smallest latency or largest bandwidth size.
    std::optional<Bytes> size() const;
    std::optional<Bytes> chosenSize() const { return m_size; }
    std::vector<Bytes> sizes() const;

    RateUnit unit() const { return m_unit; }
    Statistic statistic() const { return m_statistic; }

    void select(RunId run, SeriesId series);
    void selectTrace(int id);
    void selectSize(Bytes size);
    void setUnit(RateUnit unit);
    void setStatistic(Statistic statistic);

signals:
    void changed();
    void picked(); // by the user

private:
    void refresh();
    void makeTraces();
    void readBaseline();

    RunsModel& m_model;
    std::vector<ShownRun> m_runs;
    std::vector<Trace> m_traces;
    RunId m_currentId = RunId::None;
    std::pair<RunId, SeriesId> m_picked{RunId::None, 0};
    std::optional<SeriesId> m_series;
    std::optional<Bytes> m_size;
    RateUnit m_unit = RateUnit::Bits;
    Statistic m_statistic = Statistic::Median;
    bool m_refreshDue = false;
    std::optional<HeldBaseline> m_baseline;
    std::weak_ptr<const RunSnapshot> m_heldAgainstBaseline;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
