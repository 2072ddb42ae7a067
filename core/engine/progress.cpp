#include "core/engine/progress.h"

#include <fmt/format.h>

namespace rdmascope {

ProgressMeter::ProgressMeter(Session& session, Seconds estimate)
    : m_session(session),
      m_estimate(estimate),
      m_start(session.recorder.now()),
      m_planned(session.recorder.run().series.size()),
      m_total(static_cast<double>(session.pending.size())) {}

void ProgressMeter::operator()(SeriesId index, double done, int pass) {
    const auto& step = m_session.series(index).step;
    if (index < m_planned && done > m_done[index]) {
        m_sum += done - m_done[index];
        m_done[index] = done;
    }
    const double fraction = std::min(m_sum / std::max(m_total, 1.0), 1.0);
    const auto spent = m_session.recorder.now() - m_start;
    // The estimate gives way to the pace so far as the run goes on.
    const double trust = std::min(fraction * 10, 1.0);
    const auto whole = m_estimate * (1 - trust) + (fraction > 0 ? spent / fraction * trust : Seconds(0));
    auto activity =
        fmt::format("{} · {} → {}", isFollowUp(step.purpose) ? "Retesting " + step.test : step.test,
                    step.from(), step.to());
    if (m_total > 64)
        activity += fmt::format(" · {} of {}", formatCount(m_done.size()),
                                formatCount(static_cast<std::uint64_t>(m_total)));
    else if (pass >= 0)
        activity += fmt::format(" · pass {}", pass + 1);
    m_session.recorder.progress({activity, fraction, whole * (1 - fraction)});
}

} // namespace rdmascope
