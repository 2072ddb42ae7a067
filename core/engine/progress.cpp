#include "core/engine/progress.h"

#include "core/engine/timeleft.h"
#include "core/planning/pattern.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

constexpr double mostSeriesTimed = 64; // more are pairs of a cluster, which are much alike

} // namespace

ProgressMeter::ProgressMeter(Session& session, Seconds estimate)
    : m_session(session),
      m_estimate(estimate),
      m_start(session.recorder.now()),
      m_planned(session.recorder.run().series.size()),
      m_total(static_cast<double>(session.pending.size())),
      m_ownSeries(session.pending) {}

// What was expected gives way to the pace so far as the run goes on.
Seconds ProgressMeter::timeLeft(Seconds expected, double fraction) const {
    const auto spent = m_session.recorder.now() - m_start;
    const double trust = std::min(fraction * 10, 1.0);
    const auto whole = expected * (1 - trust) + (fraction > 0 ? spent / fraction * trust : Seconds(0));
    return whole * (1 - fraction);
}

ProgressMeter::Outlook ProgressMeter::outlookByCount() const {
    const double fraction = std::min(m_sum / std::max(m_total, 1.0), 1.0);
    return {fraction, timeLeft(m_estimate, fraction)};
}

ProgressMeter::Outlook ProgressMeter::outlookByPace() const {
    const auto& run = m_session.recorder.run();
    const auto pace = paceOf(run);
    if (!pace) return {};
    SeriesTime all;
    for (const auto index : run.seriesIds()) {
        if (index < m_planned && !m_ownSeries.contains(index)) continue;
        const auto [whole, left] =
            timeOf(run.series[index], *pace, index < m_planned ? roundsOf(run.plan) : 1);
        all.whole += whole;
        all.left += std::min(left, whole);
    }
    const double fraction = all.whole > Seconds(0) ? 1 - all.left / all.whole : 1;
    return {fraction, timeLeft(all.whole, fraction)};
}

void ProgressMeter::operator()(SeriesId index, double done, int pass) {
    const auto& step = m_session.series(index).step;
    if (index < m_planned && done > m_done[index]) {
        m_sum += done - m_done[index];
        m_done[index] = done;
    }
    const auto [fraction, left] = m_total > mostSeriesTimed ? outlookByCount() : outlookByPace();
    m_fraction = std::max(m_fraction, fraction);
    auto activity =
        fmt::format("{} · {} → {}", isFollowUp(step.purpose) ? "Retesting " + step.test : step.test,
                    step.from(), step.to());
    if (m_total > mostSeriesTimed)
        activity += fmt::format(" · {} of {}", formatCount(m_done.size()),
                                formatCount(static_cast<std::uint64_t>(m_total)));
    else if (pass >= 0)
        activity += fmt::format(" · pass {}", pass + 1);
    m_session.recorder.progress({activity, m_fraction, left});
}

} // namespace rdmascope
