#include "core/engine/tripmatcher.h"

#include <algorithm>

namespace rdmascope {
namespace {

bool isAtOrAfter(TripNumber trip, TripNumber other) {
    return static_cast<std::int32_t>(trip - other) >= 0;
}

} // namespace

void TripMatcher::add(const std::vector<SlowTrip>& trips) {
    m_waiting.insert(m_waiting.end(), trips.begin(), trips.end());
}

void TripMatcher::add(const ActivityReport& ofFollower) {
    constexpr std::size_t mostReports = 128; // at four a second, several of the longest visits
    if (!ofFollower.lastTrip) {
        m_followerTells = false;
        return;
    }
    m_reports.push_back(ofFollower);
    if (m_reports.size() > mostReports) m_reports.pop_front();
}

bool TripMatcher::isCovered(TripNumber trip) const {
    return !m_reports.empty() && isAtOrAfter(*m_reports.back().lastTrip, trip);
}

// A gap that began just as the follower's answer left is logged with that trip, and delays the next.
std::optional<Nanoseconds> TripMatcher::gapDuring(const SlowTrip& slow) const {
    if (!isCovered(slow.trip)) return std::nullopt;
    Nanoseconds length{};
    for (const auto& report : m_reports)
        for (const auto& gap : report.gaps)
            if (gap.trip == slow.trip || gap.trip + 1 == slow.trip) length += gap.length;
    const auto report = std::ranges::find_if(
        m_reports, [&](const ActivityReport& one) { return isAtOrAfter(*one.lastTrip, slow.trip); });
    const bool mayBeLeftOut = length == Nanoseconds(0) && report->longestLeftOut > slow.outlier.latency / 4;
    return mayBeLeftOut ? std::nullopt : std::optional(length);
}

std::vector<Outlier> TripMatcher::takeReady(bool atEnd) {
    std::vector<Outlier> ready;
    for (; !m_waiting.empty() && (atEnd || !m_followerTells || isCovered(m_waiting.front().trip));
         m_waiting.pop_front())
        ready.emplace_back(m_waiting.front().outlier).lastHeldUp = gapDuring(m_waiting.front());
    return ready;
}

} // namespace rdmascope
