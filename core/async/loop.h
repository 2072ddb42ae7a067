// The event loop on which all links and the engine's coroutines run, in one thread.
#pragma once

#include "core/base/descriptor.h"
#include "core/base/units.h"

#include <poll.h>

#include <coroutine>
#include <functional>
#include <map>
#include <memory>
#include <span>

namespace rdmascope {

// The loop's time, which goes on while the machine sleeps. Tests put in a clock that jumps instead of
// waiting.
class LoopClock {
public:
    using Time = std::chrono::time_point<LoopClock, Seconds>;

    virtual ~LoopClock() = default;
    virtual Time now() const;
    // As poll(2), with a time to return at.
    virtual int poll(std::span<pollfd> descriptors, Time until);
};

using Deadline = LoopClock::Time;
inline constexpr Deadline never = Deadline::max();

class Loop {
public:
    // While it lives, `ready` is called whenever the descriptor has one of the poll(2) events that `wanted`
    // returns, or has hung up. A descriptor that wants nothing is not polled.
    class Watch {
    public:
        Watch(Loop& loop, int descriptor, std::function<short()> wanted, std::function<void()> ready);
        ~Watch();
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;

    private:
        friend Loop;
        Loop& m_loop;
        std::uint64_t m_id;
        int m_descriptor;
        std::function<short()> m_wanted;
        std::function<void()> m_ready;
    };

    class [[nodiscard]] Wait {
    public:
        Wait(Loop& loop, std::function<bool()> condition, Deadline deadline);
        ~Wait();
        Wait(const Wait&) = delete;
        Wait& operator=(const Wait&) = delete;

        bool await_ready() { return m_met = m_condition(); }
        void await_suspend(std::coroutine_handle<> waiter);
        bool await_resume() const { return m_met; }

    private:
        friend Loop;
        Loop& m_loop;
        std::uint64_t m_id;
        std::function<bool()> m_condition;
        Deadline m_deadline;
        std::coroutine_handle<> m_waiter;
        bool m_met = false;
    };

    explicit Loop(std::unique_ptr<LoopClock> clock = std::make_unique<LoopClock>());

    Deadline now() const { return m_clock->now(); }
    Deadline after(Seconds time) const { return now() + time; }

    // Awaiting it gives true once the condition holds, or false at the deadline. Conditions are looked at
    // after anything has happened, so they must be cheap.
    Wait until(std::function<bool()> condition, Deadline deadline = never);
    Wait sleep(Seconds time);

    // Runs until the condition holds.
    void runUntil(const std::function<bool()>& condition);

    // Makes the loop look at its conditions. Safe from any thread, and from a signal handler.
    void wake() const;

private:
    bool resumeWaiters();
    void pollOnce();

    std::unique_ptr<LoopClock> m_clock;
    Descriptor m_wakeUp;
    std::uint64_t m_lastId = 0;
    std::map<std::uint64_t, Watch*> m_watches;
    std::map<std::uint64_t, Wait*> m_waits;
};

} // namespace rdmascope
