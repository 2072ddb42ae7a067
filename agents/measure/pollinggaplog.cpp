#include "agents/measure/pollinggaplog.h"

namespace rdmascope {

void PollingGapLog::add(TripNumber trip, Tick length) {
    const auto written = m_written.load();
    if (written - m_read.load() == capacity) {
        m_longestLeftOut = std::max(m_longestLeftOut.load(), length);
        return;
    }
    m_ring[written % capacity] = {trip, m_clock.time(length)};
    m_written = written + 1;
}

void PollingGapLog::takeInto(ActivityReport& report) {
    constexpr std::size_t mostTold = 64;
    if (m_idle.waiting() == Waiting::Sleeps) return;
    report.lastTrip = m_lastTrip.load();
    auto& gaps = report.gaps;
    for (const auto written = m_written.load(); m_read != written; ++m_read)
        gaps.push_back(m_ring[m_read % capacity]);
    report.longestLeftOut = std::max(report.longestLeftOut, m_clock.time(m_longestLeftOut.exchange(0)));
    if (gaps.size() <= mostTold) return;
    std::ranges::nth_element(gaps, gaps.begin() + mostTold, std::greater(), &PollingGap::length);
    report.longestLeftOut = std::max(report.longestLeftOut, gaps[mostTold].length);
    gaps.resize(mostTold);
}

} // namespace rdmascope
