// MPI calls block, so a thread beside them notices when they stop returning.
#pragma once

#include "agents/measure/channel.h"

#include <atomic>
#include <thread>

namespace rdmascope {

class Watchdog {
public:
    // Reports a stall on the channel; the controller then ends the job. The thread runs on `cpus`.
    Watchdog(Channel& channel, std::vector<int> cpus);

    // Until the next call. No size means that no message has arrived yet.
    void watch(const Step& step, std::optional<Bytes> bytes);
    void rest();

    void progressed() {
        m_progress.store(m_progress.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }

private:
    void patrol(const std::stop_token& stop);

    Channel& m_channel;
    std::vector<int> m_cpus;
    std::mutex m_mutex;
    const Step* m_step = nullptr;
    std::optional<Bytes> m_bytes;
    std::atomic<std::uint64_t> m_progress = 0;
    std::jthread m_thread;
};

} // namespace rdmascope
