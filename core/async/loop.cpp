#include "core/async/loop.h"

#include "core/base/failure.h"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <vector>

namespace rdmascope {

LoopClock::Time LoopClock::now() const {
    timespec time{};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return Time(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

int LoopClock::poll(std::span<pollfd> descriptors, Time until) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(until - now());
    return ::poll(descriptors.data(), descriptors.size(), std::max(0, static_cast<int>(left.count())));
}

Loop::Watch::Watch(Loop& loop, int descriptor, std::function<short()> wanted, std::function<void()> ready)
    : m_loop(loop),
      m_id(++loop.m_lastId),
      m_descriptor(descriptor),
      m_wanted(std::move(wanted)),
      m_ready(std::move(ready)) {
    m_loop.m_watches[m_id] = this;
}

Loop::Watch::~Watch() {
    m_loop.m_watches.erase(m_id);
}

Loop::Wait::Wait(Loop& loop, std::function<bool()> condition, Deadline deadline)
    : m_loop(loop), m_id(++loop.m_lastId), m_condition(std::move(condition)), m_deadline(deadline) {}

Loop::Wait::~Wait() {
    m_loop.m_waits.erase(m_id);
}

void Loop::Wait::await_suspend(std::coroutine_handle<> waiter) {
    m_waiter = waiter;
    m_loop.m_waits[m_id] = this;
}

Loop::Loop(std::unique_ptr<LoopClock> clock)
    : m_clock(std::move(clock)), m_wakeUp(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    if (!m_wakeUp) throw Error(systemFailure("start the event loop", "eventfd"));
}

Loop::Wait Loop::until(std::function<bool()> condition, Deadline deadline) {
    return {*this, std::move(condition), deadline};
}

Loop::Wait Loop::sleep(Seconds time) {
    return {*this, [] { return false; }, after(time)};
}

void Loop::wake() const {
    eventfd_write(m_wakeUp.get(), 1);
}

void Loop::runUntil(const std::function<bool()>& condition) {
    while (!condition())
        if (!resumeWaiters()) pollOnce();
}

// A resumed coroutine may add and remove any wait, so the next one is looked up afresh each time.
bool Loop::resumeWaiters() {
    const auto now = m_clock->now();
    const auto newest = m_lastId;
    bool resumed = false;
    for (auto next = m_waits.begin(); next != m_waits.end() && next->first <= newest;) {
        const auto [id, wait] = *next;
        wait->m_met = wait->m_condition();
        if (!wait->m_met && now < wait->m_deadline) {
            ++next;
            continue;
        }
        m_waits.erase(next);
        wait->m_waiter.resume();
        resumed = true;
        next = m_waits.upper_bound(id);
    }
    return resumed;
}

void Loop::pollOnce() {
    std::vector<pollfd> descriptors{{m_wakeUp.get(), POLLIN, 0}};
    std::vector<std::uint64_t> ids{0};
    for (const auto& [id, watch] : m_watches)
        if (const short events = watch->m_wanted(); events != 0) {
            descriptors.push_back({watch->m_descriptor, events, 0});
            ids.push_back(id);
        }
    auto first = after(Seconds(60));
    for (const auto& [id, wait] : m_waits) first = std::min(first, wait->m_deadline);
    if (m_clock->poll(descriptors, first) <= 0) return;
    eventfd_t wakeUps = 0;
    if (descriptors[0].revents != 0) eventfd_read(m_wakeUp.get(), &wakeUps);
    for (std::size_t i = 1; i < descriptors.size(); ++i) {
        if (descriptors[i].revents == 0) continue;
        if (const auto watch = m_watches.find(ids[i]); watch != m_watches.end()) {
            const auto ready = watch->second->m_ready; // a copy, since it may destroy its own watch
            ready();
        }
    }
}

} // namespace rdmascope
