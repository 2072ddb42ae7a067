// The leader's slowest trips of one visit, with when each began.
#pragma once

#include "agents/measure/clock.h"
#include "core/wire/message.h"

#include <atomic>

namespace rdmascope {

class SlowestTrips {
public:
    struct Trip {
        TripNumber number = 0;
        Tick start = 0;
        Tick took = 0;
        // By which trips are ranked. It is less than `took` where an earlier probe held this one up.
        Tick silence = 0;
        std::optional<Tick> heldUp;
    };

    SlowestTrips() { m_trips.reserve(mostOutliersOfAVisit); }

    Tick threshold() const { return m_threshold; } // that a trip's silence must pass to be kept
    void add(const Trip& trip);
    std::vector<Trip> take(); // the slowest first

    // For another thread: the longest silence since its last call.
    Tick takeLongest() { return m_longest.exchange(0); }

private:
    std::vector<Trip> m_trips;
    Tick m_threshold = 0;
    std::atomic<Tick> m_longest = 0;
};

} // namespace rdmascope
