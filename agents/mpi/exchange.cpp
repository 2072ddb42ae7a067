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

void MpiExchange::ping() {
    m_rank.watchdog.watch(m_rank.task.step, std::nullopt);
    Order nothing{.count = 1, .window = 0};
    share(nothing);
}

Batch MpiExchange::lead(const Order& order) {
    m_rank.watchdog.watch(m_rank.task.step, order.bytes);
    auto shared = order;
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
        if (order.count == 0) return;
        if (order.window != 0) play(order);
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

Batch MpiExchange::gatherTimes(const Order& order, Seconds own) {
    const int pairs = m_rank.world / 2;
    double mine = m_rank.sends() ? own.count() : 0, total = 0;
    MPI_Reduce(&mine, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    return {.elapsed = Seconds(total / pairs),
            .arrived = order.count * pairs * (m_test.metric == Metric::TwoWayBandwidth ? 2 : 1),
            .window = order.window};
}

} // namespace rdmascope
