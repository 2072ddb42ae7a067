// What all MPI tests share: rank 0 broadcasts each request, and every rank then plays its part in it.
#pragma once

#include "agents/measure/placement.h"
#include "agents/measure/stopwatch.h"
#include "agents/mpi/watchdog.h"

#include <mpi.h>

namespace rdmascope {

struct Rank {
    const Measure& task;
    const Clock& clock;
    Watchdog& watchdog;
    int number = 0;
    int world = 0;

    // In a test of pairs, the first node's ranks send, each to the one at the same place on the second.
    bool sends() const { return number < world / 2; }
    int peer() const { return (number + world / 2) % world; }
};

class MpiExchange : public Exchange {
public:
    void ping() override;
    Batch lead(const BatchRequest& asked) override;
    void dismiss() override;
    void follow() override;

    virtual std::map<std::string, std::string> granted() const { return {}; }

protected:
    explicit MpiExchange(const Rank& rank);

    // Called on every rank. Only rank 0's result is used.
    virtual Batch play(const BatchRequest& asked) = 0;

    // Runs `trip` for a latency request, timed on the senders, and gathers their samples.
    template <class Trip>
    Batch timePairs(const BatchRequest& asked, Trip trip) {
        auto& watchdog = m_rank.watchdog;
        if (m_rank.sends())
            return gatherSamples(asked, m_stopwatch.time(asked, [&] {
                trip();
                watchdog.progressed();
                return true;
            }));
        for (auto left = asked.warmUp + asked.count; left > 0; --left) trip();
        return gatherSamples(asked, {});
    }

    // Runs `burst` with each window of a bandwidth request.
    template <class Burst>
    Batch timeWindows(const BatchRequest& asked, Burst burst) {
        const auto start = m_rank.clock.now();
        for (auto left = asked.count; left > 0; left -= std::min(left, asked.window)) {
            burst(static_cast<int>(std::min(left, asked.window)));
            m_rank.watchdog.progressed();
        }
        return gatherTimes(asked, m_rank.clock.since(start));
    }

    Rank m_rank;
    const TestSpec& m_test;
    Settings m_settings;
    Stopwatch m_stopwatch;

private:
    Batch gatherSamples(const BatchRequest& asked, std::span<const std::uint64_t> own);
    Batch gatherTimes(const BatchRequest& asked, Seconds own);
    void share(BatchRequest& asked) const;
    void watch(const BatchRequest& asked) const;

    std::vector<std::uint64_t> m_gathered;
    Tick m_requestedAt = 0;
};

std::unique_ptr<MpiExchange> twoSidedExchange(const Rank& rank);
std::unique_ptr<MpiExchange> oneSidedExchange(const Rank& rank);
std::unique_ptr<MpiExchange> collectiveExchange(const Rank& rank);

} // namespace rdmascope
