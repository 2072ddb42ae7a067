// Rank 0's clock, as every rank can read it.
#pragma once

#include "agents/mpi/exchange.h"

namespace rdmascope {

// A rank learns its offset from ping-pongs with its parent in a binomial tree. As for half a round trip, the
// two directions are taken to be equally fast.
class SharedClock {
public:
    explicit SharedClock(const Rank& rank) : m_rank(rank), m_origin(rank.clock.now()) {}

    // Called on every rank.
    void synchronize();

    // The best guess, from the drift so far.
    Nanoseconds now() const;

    // Bounds for a reading of this rank's clock that was taken between the last two calls of synchronize().
    Nanoseconds earliest(Tick reading) const;
    Nanoseconds latest(Tick reading) const;

private:
    struct Offset {
        Nanoseconds at{};    // on this rank's clock
        Nanoseconds value{}; // to add to it
        Nanoseconds error{}; // at most, in either direction
    };

    Nanoseconds ownTime(Tick reading) const { return m_rank.clock.time(reading - m_origin); }
    Offset offsetAt(Tick reading) const;
    Offset askParent(int parent);
    void answerChild(int child) const;

    Rank m_rank;
    Tick m_origin;
    std::optional<Offset> m_first;
    Offset m_previous;
    Offset m_last;
    double m_drift = 0;
    Nanoseconds m_quickestRoundTrip = Nanoseconds::max();
};

} // namespace rdmascope
