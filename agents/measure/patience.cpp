#include "agents/measure/patience.h"

#include <fmt/format.h>

namespace rdmascope {

Failure stallFailure(Seconds timeout) {
    return {.kind = FailureKind::Stalled,
            .cause = fmt::format("Nothing arrived for {:g} s.", timeout.count())};
}

Seconds Patience::check() {
    if (m_emptyPolls == m_mask + 1) m_since = m_clock.now();
    const Seconds waited = m_clock.since(m_since);
    if (waited >= m_timeout) throw Error(stallFailure(m_timeout));
    return waited;
}

} // namespace rdmascope
