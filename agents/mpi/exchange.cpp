#include "agents/mpi/exchange.h"

namespace rdmascope {

MpiExchange::MpiExchange(const Rank& rank)
    : m_rank(rank),
      m_test(*findTest(rank.task.step.test)),
      m_settings(rank.task.step.settingsOf(rank.task.step.ends.at(rank.task.end))),
      m_stopwatch(rank.clock, rank.task.step.definition) {}

// Every rank has answered before rank 0 goes on. A barrier would let it go first.
void MpiExchange::share(BatchRequest& asked) const {
    MPI_Bcast(&asked, sizeof asked, MPI_BYTE, 0, MPI_COMM_WORLD);
    int one = 1, all = 0;
    MPI_Reduce(&one, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

void MpiExchange::watch(const BatchRequest& asked) const {
    const Bytes inFlight{asked.inFlight().count * m_rank.world * m_rank.world};
    m_rank.watchdog.watch(m_rank.task.step, asked.bytes, inFlight);
}

void MpiExchange::ping() {
    m_rank.watchdog.watch(m_rank.task.step, std::nullopt);
    BatchRequest nothing{.count = 1, .window = 0};
    share(nothing);
}

Batch MpiExchange::lead(const BatchRequest& asked) {
    watch(asked);
    auto shared = asked;
    m_requestedAt = m_rank.clock.now();
    share(shared);
    return play(asked);
}

void MpiExchange::dismiss() {
    BatchRequest end;
    share(end);
    m_rank.watchdog.rest();
}

void MpiExchange::follow() {
    for (BatchRequest asked;;) {
        share(asked);
        if (asked.count == 0) return m_rank.watchdog.rest();
        if (asked.window == 0) continue;
        watch(asked);
        play(asked);
    }
}

Batch MpiExchange::gatherSamples(const BatchRequest& asked, std::span<const std::uint64_t> own) {
    const int pairs = m_rank.world / 2, count = static_cast<int>(asked.count);
    if (m_rank.number != 0) {
        if (m_rank.sends()) MPI_Send(own.data(), count, MPI_UINT64_T, 0, 0, MPI_COMM_WORLD);
        return {};
    }
    m_gathered.assign(own.begin(), own.end());
    m_gathered.resize(asked.count * pairs);
    for (int sender = 1; sender < pairs; ++sender)
        MPI_Recv(&m_gathered[asked.count * sender], count, MPI_UINT64_T, sender, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return {.samples = m_gathered};
}

// Several senders start and end at different times. They share one span, from before the first can start
// until the last has said that it is done.
Batch MpiExchange::gatherTimes(const BatchRequest& asked, Seconds own) {
    const int pairs = m_rank.world / 2;
    double mine = m_rank.sends() ? own.count() : 0, total = 0;
    MPI_Reduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    const bool twoWay = m_test.metric == Metric::TwoWayBandwidth;
    const bool likeOsuMbwMr = pairs > 1 && !twoWay && !m_test.isOneSided();
    return {.osuTime = Seconds(likeOsuMbwMr ? total / pairs : 0),
            .elapsed = pairs > 1 || twoWay ? Seconds(m_rank.clock.since(m_requestedAt)) : own,
            .arrived = asked.count * pairs * (twoWay ? 2 : 1),
            .window = asked.window};
}

} // namespace rdmascope
