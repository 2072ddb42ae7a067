// Ways to wait on the loop: for a turn, for a descriptor, and for work that blocks.
#pragma once

#include "core/async/loop.h"
#include "core/async/task.h"

#include <atomic>
#include <future>
#include <memory>
#include <thread>

namespace rdmascope {

// Lets a limited number of coroutines through at a time.
class Gate {
public:
    struct Leave {
        void operator()(Gate* gate) const { ++gate->m_free; }
    };
    using Pass = std::unique_ptr<Gate, Leave>;

    Gate(Loop& loop, int places) : m_loop(loop), m_free(places) {}

    Task<Pass> enter() {
        co_await m_loop.until([this] { return m_free > 0; });
        --m_free;
        co_return Pass(this);
    }

private:
    Loop& m_loop;
    int m_free;
};

// Whether the descriptor had one of the poll(2) events before the deadline.
inline Task<bool> descriptorReady(Loop& loop, int descriptor, short events, Deadline deadline) {
    bool ready = false;
    const Loop::Watch watch(
        loop, descriptor, [events] { return events; }, [&ready] { ready = true; });
    co_return co_await loop.until([&ready] { return ready; }, deadline);
}

// Runs the work on a thread of its own. Cancelling stops the token and waits for the work to return.
template <class T>
Task<T> onThread(Loop& loop, const std::function<T(const std::stop_token&)>& work) {
    std::packaged_task<T(const std::stop_token&)> job(work);
    std::atomic<bool> done = false;
    auto result = job.get_future();
    const std::jthread thread([&](const std::stop_token& stop) {
        job(stop);
        done = true;
        loop.wake();
    });
    co_await loop.until([&done] { return done.load(); });
    co_return result.get();
}

} // namespace rdmascope
