// Holds a stream to a rate. It sleeps while it waits, so that a light load leaves the CPU to others.
#pragma once

#include "agents/measure/clock.h"
#include "core/wire/message.h"

#include <thread>

namespace rdmascope {

class Pacer {
public:
    Pacer(const Clock& clock, const Measure& task, int senders = 1) : m_clock(clock) {
        if (const auto pace = task.roundSpec.pace)
            m_interval = clock.ticks(Seconds(static_cast<double>(task.workload.sizes.front().count) *
                                             senders / pace->bytesPerSecond));
    }

    // Returns when that many messages may leave. It calls `meanwhile` often until then.
    template <class Action>
    void await(std::uint64_t messages, Action meanwhile) {
        if (m_interval == 0) [[likely]]
            return;
        constexpr Seconds mostMadeUp{0.25}, shortestSleep{100e-6}, longestSleep{1e-3};
        Tick now = m_clock.now();
        m_due = m_due == 0 ? now : std::max(m_due, now - m_clock.ticks(mostMadeUp));
        for (; now < m_due; now = m_clock.now()) {
            meanwhile();
            if (const Seconds left = m_clock.time(m_due - now); left > shortestSleep)
                std::this_thread::sleep_for(std::min(left, longestSleep));
        }
        m_due += m_interval * messages;
    }

    void await(std::uint64_t messages) {
        await(messages, [] {});
    }

private:
    const Clock& m_clock;
    Tick m_interval = 0;
    Tick m_due = 0;
};

} // namespace rdmascope
