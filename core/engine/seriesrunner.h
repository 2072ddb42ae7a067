// One series, and the processes that measure it.
#pragma once

#include "core/engine/remaining.h"
#include "core/engine/session.h"

namespace rdmascope {

// A failure ends the series and its processes, and every later call does nothing. Only ConnectionLost and
// NodesCutOff are thrown, and leave the series pending.
class SeriesRunner {
public:
    SeriesRunner(Session& session, SeriesId series, std::optional<ProcessGroup>& processes)
        : m_session(session), m_series(series), m_processes(processes) {}

    // While this holds, measuring goes on and visits are kept.
    std::function<bool()> wanted = [] { return true; };

    bool failed() const { return m_failed; }

    Task<> connect(Step step, RoundSpec roundSpec);
    Task<> measure(std::function<void(Visit)> visited);
    void record(Visit visit) const;

    // Connects, measures and records. Gives the time that it took.
    Task<Seconds> run(Step step, RoundSpec roundSpec, Round round);
    // Measures the headline size again until it has enough samples.
    Task<> topUp(Round round);
    // After the last round, the series is complete.
    void endRound(Round round) const;

private:
    void recordStart() const;
    void recordWatched(bool atEnd) const;
    void logChoices(const Step& step) const;
    Task<> guard(Task<> task);

    Session& m_session;
    SeriesId m_series;
    std::optional<ProcessGroup>& m_processes;
    bool m_failed = false;
    Seconds m_start{}; // of the present connection, in the run
};

} // namespace rdmascope
