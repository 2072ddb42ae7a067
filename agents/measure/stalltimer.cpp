#include "agents/measure/stalltimer.h"

#include <fmt/format.h>

namespace rdmascope {

Failure stallFailure(Seconds timeout) {
    return {.kind = FailureKind::Stalled,
            .cause = fmt::format("Nothing arrived for {:g} s.", timeout.count())};
}

Seconds StallTimer::check() {
    const auto now = m_clock.now();
    if (m_emptyPolls == m_mask + 1) {
        m_since = m_lastLook = now;
        m_movement.forget();
    }
    if (m_clock.time(now - m_lastLook) >= m_timeout / 10) {
        m_lastLook = now;
        if (m_movement.seen()) m_since = now;
    }
    const Seconds waited = m_clock.time(now - m_since);
    if (waited >= m_timeout) throw Error(stallFailure(m_timeout));
    return waited;
}

} // namespace rdmascope
