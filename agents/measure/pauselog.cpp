#include "agents/measure/pauselog.h"

namespace rdmascope {

void PauseLog::add(TripNumber trip, Tick length) {
    const auto written = m_written.load();
    if (written - m_read.load() == capacity) {
        m_longestLeftOut = std::max(m_longestLeftOut.load(), length);
        return;
    }
    m_ring[written % capacity] = {trip, m_clock.time(length)};
    m_written = written + 1;
}

void PauseLog::takeInto(Noticed& noticed) {
    constexpr std::size_t mostTold = 64;
    if (m_idle.waiting() == Waiting::Sleeps) return;
    noticed.lastTrip = m_lastTrip.load();
    auto& pauses = noticed.pauses;
    for (const auto written = m_written.load(); m_read != written; ++m_read)
        pauses.push_back(m_ring[m_read % capacity]);
    noticed.longestLeftOut = std::max(noticed.longestLeftOut, m_clock.time(m_longestLeftOut.exchange(0)));
    if (pauses.size() <= mostTold) return;
    std::ranges::nth_element(pauses, pauses.begin() + mostTold, std::greater(), &Pause::length);
    noticed.longestLeftOut = std::max(noticed.longestLeftOut, pauses[mostTold].length);
    pauses.resize(mostTold);
}

} // namespace rdmascope
