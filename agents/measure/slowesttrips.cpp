#include "agents/measure/slowesttrips.h"

#include <algorithm>

namespace rdmascope {

void SlowestTrips::add(const Trip& trip) {
    if (trip.silence > m_longest.load(std::memory_order_relaxed)) m_longest = trip.silence;
    if (m_trips.size() < mostOutliersOfAVisit)
        m_trips.push_back(trip);
    else
        *std::ranges::min_element(m_trips, {}, &Trip::silence) = trip;
    if (m_trips.size() == mostOutliersOfAVisit)
        m_threshold = std::ranges::min(m_trips, {}, &Trip::silence).silence;
}

std::vector<SlowestTrips::Trip> SlowestTrips::take() {
    auto trips = m_trips;
    std::ranges::sort(trips, std::greater(), &Trip::silence);
    m_trips.clear();
    m_threshold = 0;
    return trips;
}

} // namespace rdmascope
