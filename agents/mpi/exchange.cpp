#include "agents/mpi/exchange.h"

namespace rdmascope {

MpiExchange::MpiExchange(const Rank& rank)
    : m_rank(rank),
      m_test(*findTest(rank.task.step.test)),
      m_settings(rank.task.step.settingsOf(rank.task.step.ends.at(rank.task.end))),
      m_stopwatch(rank.clock, rank.task.step.definition) {}

// Every rank has answered before rank 0 goes on. A barrier would let it go first.
void MpiExchange::share(Order& order) const {
    MPI_Bcast(&order, sizeof order, MPI_BYTE, 0, MPI_COMM_WORLD);
    int one = 1, all = 0;
    MPI_Reduce(&one, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

void MpiExchange::watch(const Order& order) const {
    const Bytes inFlight{order.inFlight().count * m_rank.world * m_rank.world};
    m_rank.watchdog.watch(m_rank.task.step, order.bytes, inFlight);
}

void MpiExchange::ping() {
    m_rank.watchdog.watch(m_rank.task.step, std::nullopt);
    Order nothing{.count = 1, .window = 0};
    share(nothing);
}

Batch MpiExchange::lead(const Order& order) {
    watch(order);
    auto shared = order;
    m_orderedAt = m_rank.clock.now();
    share(shared);
    return play(order);
}

void MpiExchange::dismiss() {
    Order end;
    share(end);
    m_rank.watchdog.rest();
}

void MpiExchange::follow() {
    for (Order order;;) {
        share(order);
        if (order.count == 0) return m_rank.watchdog.rest();
        if (order.window == 0) continue;
        watch(order);
        play(order);
    }
}

Batch MpiExchange::gatherSamples(const Order& order, std::span<const std::uint64_t> own) {
    const int pairs = m_rank.world / 2, count = static_cast<int>(order.count);
    if (m_rank.number != 0) {
        if (m_rank.sends()) MPI_Send(own.data(), count, MPI_UINT64_T, 0, 0, MPI_COMM_WORLD);
        return {};
    }
    m_gathered.assign(own.begin(), own.end());
    m_gathered.resize(order.count * pairs);
    for (int sender = 1; sender < pairs; ++sender)
        MPI_Recv(&m_gathered[order.count * sender], count, MPI_UINT64_T, sender, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return {.samples = m_gathered};
}

// Several senders start and end at different times. They share one span, from before the first can start
// until the last has said that it is done.
Batch MpiExchange::gatherTimes(const Order& order, Seconds own) {
    const int pairs = m_rank.world / 2;
    double mine = m_rank.sends() ? own.count() : 0, total = 0;
    MPI_Reduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    const bool twoWay = m_test.metric == Metric::TwoWayBandwidth;
    const bool likeOsuMbwMr = pairs > 1 && !twoWay && !m_test.isOneSided();
    return {.osuTime = Seconds(likeOsuMbwMr ? total / pairs : 0),
            .elapsed = pairs > 1 || twoWay ? Seconds(m_rank.clock.since(m_orderedAt)) : own,
            .arrived = order.count * pairs * (twoWay ? 2 : 1),
            .window = order.window};
}

} // namespace rdmascope
