#include "agents/mpi/watchdog.h"

#include "agents/measure/patience.h"
#include "agents/measure/placement.h"
#include "agents/measure/sweep.h"

#include <condition_variable>

namespace rdmascope {
namespace {

constexpr Seconds connectionAllowance{10}; // MPI opens its connections with the first message

} // namespace

Watchdog::Watchdog(Channel& channel, std::vector<int> cpus)
    : m_channel(channel),
      m_cpus(std::move(cpus)),
      m_thread([this](const std::stop_token& stop) { patrol(stop); }) {}

void Watchdog::watch(const Step& step, std::optional<Bytes> bytes) {
    const std::lock_guard lock(m_mutex);
    m_step = &step;
    m_bytes = bytes;
    progressed();
}

void Watchdog::rest() {
    const std::lock_guard lock(m_mutex);
    m_step = nullptr;
}

void Watchdog::patrol(const std::stop_token& stop) {
    setAffinity(m_cpus);
    std::unique_lock lock(m_mutex);
    std::condition_variable_any stopped;
    auto seen = m_progress.load();
    auto since = std::chrono::steady_clock::now();
    while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(200),
                             [&] { return stop.stop_requested(); })) {
        const auto now = std::chrono::steady_clock::now();
        if (const auto progress = m_progress.load(); !m_step || progress != seen) {
            seen = progress;
            since = now;
            continue;
        }
        const auto timeout =
            m_step->settings.duration("timeout") + (m_bytes ? Seconds(0) : connectionAllowance);
        if (now - since < timeout) continue;
        m_channel.send(Failed{struckAt(stallFailure(timeout), *m_step, m_bytes)});
        return;
    }
}

} // namespace rdmascope
