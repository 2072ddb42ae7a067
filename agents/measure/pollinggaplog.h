// The follower's side of a ping-pong: when it did not poll. One thread writes, and another reads.
#pragma once

#include "agents/measure/idlemeter.h"
#include "core/wire/message.h"

#include <atomic>

namespace rdmascope {

class PollingGapLog {
public:
    PollingGapLog(const Clock& clock, IdleMeter& idle)
        : m_clock(clock), m_idle(idle), m_shortest(clock.ticks(Seconds(20e-6))) {}

    void startBatch() {
        m_idle.startBatch();
        m_lastAnswer = m_clock.now();
    }

    // Call it once the answer is on its way, so that it costs the trip nothing.
    void answered(TripNumber trip) {
        const Tick now = m_clock.now();
        const Tick heldUp = m_idle.heldUp(now - m_lastAnswer).value_or(0);
        m_lastAnswer = now;
        m_idle.startTrip();
        // Copying a large message is no gap.
        if (heldUp > 2 * m_usualWork + m_shortest) [[unlikely]]
            add(trip, heldUp);
        m_usualWork = std::min(m_usualWork + m_usualWork / 16 + 16, heldUp);
        m_lastTrip.store(trip, std::memory_order_release);
    }
    void answered() { answered(m_lastTrip.load(std::memory_order_relaxed) + 1); }

    // The reader's: adds the gaps since its last call.
    void takeInto(ActivityReport& report);

private:
    static constexpr std::size_t capacity = 4096;

    void add(TripNumber trip, Tick length);

    Clock m_clock;
    IdleMeter& m_idle;
    Tick m_shortest;
    Tick m_lastAnswer = 0;
    Tick m_usualWork = 0;
    std::vector<PollingGap> m_ring = std::vector<PollingGap>(capacity);
    std::atomic<TripNumber> m_lastTrip = 0;
    std::atomic<std::size_t> m_written = 0;
    std::atomic<std::size_t> m_read = 0;
    std::atomic<Tick> m_longestLeftOut = 0;
};

} // namespace rdmascope
