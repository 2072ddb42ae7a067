// The deadline of a polling loop, which reads the clock only after many empty polls.
#pragma once

#include "agents/measure/clock.h"
#include "agents/measure/movement.h"
#include "core/base/failure.h"

namespace rdmascope {

Failure stallFailure(Seconds timeout);

class StallTimer {
public:
    // A loop that sleeps between polls looks at the clock every time.
    StallTimer(const Clock& clock, Seconds timeout, bool sleeps, Movement movement = Movement())
        : m_clock(clock), m_timeout(timeout), m_mask(sleeps ? 0 : 1023), m_movement(movement) {}

    void progressed() { m_emptyPolls = 0; }

    // Counts an empty poll. True when it is time to call check(), and to do other slow things.
    bool due() { return (++m_emptyPolls & m_mask) == 0; }

    // How long nothing has moved, not even part of a message. Throws once that is the timeout.
    Seconds check();

private:
    const Clock& m_clock;
    Seconds m_timeout;
    std::uint64_t m_mask;
    std::uint64_t m_emptyPolls = 0;
    Movement m_movement;
    Tick m_since = 0;
    Tick m_lastLook = 0;
};

inline constexpr Seconds endless = Seconds::max(); // a follower's timeout: the leader keeps the time

} // namespace rdmascope
