// MPI calls block, so a thread beside them notices when they stop returning.
#pragma once

#include "agents/measure/channel.h"
#include "agents/measure/movement.h"

#include <atomic>
#include <thread>

namespace rdmascope {

class Watchdog {
public:
    // The thread runs on `cpus`. The first rank's says when all is quiet, and the others' when it is not.
    Watchdog(Channel& channel, bool firstRank, std::vector<int> cpus);

    // Until the next call. No size means that no message has arrived yet.
    void watch(const Workload& workload, std::optional<Bytes> bytes, Bytes inFlight = {});
    void rest();

    void progressed() {
        m_progress.store(m_progress.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

private:
    void patrol(const std::stop_token& stop);

    Channel& m_channel;
    bool m_firstRank;
    std::vector<int> m_cpus;
    std::mutex m_mutex;
    const Workload* m_workload = nullptr;
    std::optional<Bytes> m_bytes;
    std::chrono::steady_clock::time_point m_watchedSince;
    Movement m_movement;
    std::atomic<std::uint64_t> m_progress = 0;
    std::jthread m_thread;
};

} // namespace rdmascope
