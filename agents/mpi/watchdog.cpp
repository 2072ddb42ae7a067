#include "agents/mpi/watchdog.h"

#include "agents/measure/placement.h"
#include "agents/measure/stalltimer.h"
#include "agents/measure/sweep.h"

#include <condition_variable>

namespace rdmascope {
namespace {

constexpr Seconds connectionAllowance{10}; // MPI opens its connections with the first message

} // namespace

Watchdog::Watchdog(Channel& channel, bool firstRank, std::vector<int> cpus)
    : m_channel(channel),
      m_firstRank(firstRank),
      m_cpus(std::move(cpus)),
      m_thread([this](const std::stop_token& stop) { patrol(stop); }) {}

void Watchdog::watch(const Workload& workload, std::optional<Bytes> bytes, Bytes inFlight) {
    const std::lock_guard lock(m_mutex);
    m_workload = &workload;
    m_bytes = bytes;
    m_watchedSince = std::chrono::steady_clock::now();

    m_movement.expect(inFlight);
    progressed();
}

void Watchdog::rest() {
    const std::lock_guard lock(m_mutex);
    m_workload = nullptr;
}

void Watchdog::patrol(const std::stop_token& stop) {
    setAffinity(m_cpus);
    std::unique_lock lock(m_mutex);
    std::condition_variable_any stopped;
    auto seen = m_progress.load();
    auto lastMoved = std::chrono::steady_clock::now();
    while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(200),
                             [&] { return stop.stop_requested(); })) {
        const auto now = std::chrono::steady_clock::now();
        const auto progress = m_progress.load();
        const bool progressed = !m_workload || progress != seen;
        seen = progress;
        if (progressed) m_movement.forget();
        const bool moved = progressed || m_movement.seen();
        if (moved) lastMoved = now;
        if (!m_workload) continue;
        const auto timeout = m_workload->timeout + (m_bytes ? Seconds(0) : connectionAllowance);
        if (m_firstRank && now - lastMoved >= timeout) {
            m_channel.send(Quiet{withSizeInProgress(stallFailure(timeout), *m_workload, m_bytes)});
            lastMoved = now;
        }
        // The first rank may be done with its part of a long batch, and so see nothing of the others'.
        if (!m_firstRank && moved && now - m_watchedSince >= timeout / 2) m_channel.send(Moving{});
    }
}

} // namespace rdmascope
