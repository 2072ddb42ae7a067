#include "agents/measure/observer.h"

#include "agents/measure/placement.h"
#include "agents/measure/pollinggaplog.h"
#include "agents/measure/stopwatch.h"

#include <unistd.h>

namespace rdmascope {
namespace {

// A machine may have no CPU to spare for us, so a quiet path is looked at seldom.
constexpr Seconds lookInterval{0.25};
constexpr Seconds shortestQuietInterval{1};
constexpr Seconds longestQuietInterval{8};
constexpr Seconds stallWorthALook{0.005};

Seconds quietIntervalFor(const Measure& task) {
    return std::clamp(task.roundSpec.budget / 500, shortestQuietInterval, longestQuietInterval);
}

} // namespace

Observer::Observer(const Measure& task, Exchange& exchange, const Clock& clock, Channel& channel)
    : m_exchange(exchange),
      m_clock(clock),
      m_channel(channel),
      m_quietInterval(quietIntervalFor(task)),
      m_meter(task.ownEnd()),
      m_start(clock.now()) {
    // A new thread starts on its maker's CPUs. Our parent has all that the job may use.
    const auto own = affinity();
    setAffinity(cpusAwayFrom(affinity(getppid()), own));
    m_thread = std::jthread([this](const std::stop_token& stop) { run(stop); });
    setAffinity(own);
}

Observer::~Observer() {
    m_thread.request_stop();
    m_thread.join();
}

void Observer::run(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any stopped;
    while (!stopped.wait_for(lock, stop, lookInterval, [&] { return stop.stop_requested(); }))
        if (collectStalls() >= stallWorthALook || m_clock.since(m_start) - m_reportedAt >= m_quietInterval)
            report();
    collectStalls();
    report();
}

Nanoseconds Observer::collectStalls() {
    Nanoseconds longest{};
    if (auto* stopwatch = m_exchange.stopwatch()) longest = m_clock.time(stopwatch->slowest().takeLongest());
    if (auto* log = m_exchange.gapLog()) log->takeInto(m_report);
    for (const auto& gap : m_report.gaps) longest = std::max(longest, gap.length);
    return longest;
}

void Observer::report() {
    const Seconds now = m_clock.since(m_start);
    m_report.activity = m_meter.read();
    m_report.activity.at = now;
    m_report.activity.elapsed = now - std::exchange(m_reportedAt, now);
    m_channel.send(std::exchange(m_report, {}));
}

} // namespace rdmascope
