// How much of its time a measuring thread has spent waiting for its peer. For the rest of a slow trip, it was
// held up itself.
#pragma once

#include "agents/measure/clock.h"

#include <algorithm>
#include <optional>

namespace rdmascope {

enum class Waiting {
    Polls,  // in our own loop
    Blocks, // in a library's call that spins, where only the time off the CPU shows
    Sleeps, // so nothing shows
};

class IdleMeter {
public:
    IdleMeter(const Clock& clock, Waiting waiting)
        : m_clock(clock), m_waiting(waiting), m_longestGap(clock.ticks(Seconds(2e-6))) {}

    Waiting waiting() const { return m_waiting; }

    // Call it after each empty poll.
    void polled() {
        if (++m_polls % pollsForALook != 0) return;
        const Tick now = m_clock.now();
        const Tick gap = now - m_lastLook;
        m_lastLook = now;
        m_shortestGap = std::min(m_shortestGap, gap);
        if (gap <= std::max(m_longestGap, m_shortestGap * 16)) m_polling += gap;
    }

    void startBatch();
    void startTrip() { m_pollingBefore = m_polling; }

    // Of the trip that has just taken so long.
    std::optional<Tick> heldUp(Tick took) {
        if (m_waiting == Waiting::Polls) return took - std::min(m_polling - m_pollingBefore, took);
        return m_waiting == Waiting::Blocks ? timeOffCpu(took) : std::nullopt;
    }

private:
    static constexpr std::uint32_t pollsForALook = 4;

    std::optional<Tick> timeOffCpu(Tick took);

    Clock m_clock;
    Waiting m_waiting;
    std::uint32_t m_polls = 0;
    Tick m_lastLook = 0;
    Tick m_longestGap; // between two looks, that is polling on any transport
    Tick m_shortestGap = UINT32_MAX;
    Tick m_polling = 0;
    Tick m_pollingBefore = 0;
    Nanoseconds m_cpuTime{}; // at the last look
};

} // namespace rdmascope
