// Barrier, broadcast, allreduce and all-to-all, as OSU's: each call is timed alone, after a barrier.
#include "agents/mpi/exchange.h"

#include "agents/measure/payload.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

class Collective : public MpiExchange {
public:
    explicit Collective(const Rank& rank)
        : MpiExchange(rank),
          m_parts(m_test.operation == Operation::Alltoall ? rank.world : 1),
          m_outgoing(rank.task.step.sizes.back().count * m_parts, m_settings),
          m_incoming(rank.task.step.sizes.back().count * m_parts, m_settings) {}

private:
    Batch play(const Order& order) override {
        m_size = order.bytes.count;
        ++m_batch;
        fill();
        const auto own = m_stopwatch.timeEach(
            order,
            [&] {
                m_rank.watchdog.progressed();
                MPI_Barrier(MPI_COMM_WORLD);
            },
            [&] { call(); });
        check();

        m_mean.resize(own.size());
        m_slowest.resize(own.size());
        const int count = static_cast<int>(own.size());
        MPI_Reduce(own.data(), m_mean.data(), count, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
        MPI_Reduce(own.data(), m_slowest.data(), count, MPI_UINT64_T, MPI_MAX, 0, MPI_COMM_WORLD);
        for (auto& sum : m_mean) sum /= m_rank.world;
        return {.samples = m_mean, .slowest = m_slowest};
    }

    void call() {
        const int size = static_cast<int>(m_size);
        auto *outgoing = m_outgoing.data(), *incoming = m_incoming.data();
        if (m_test.operation == Operation::Broadcast)
            MPI_Bcast(incoming, size, MPI_CHAR, 0, MPI_COMM_WORLD);
        else if (m_test.operation == Operation::Allreduce)
            MPI_Allreduce(outgoing, incoming, size / 4, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
        else if (m_test.operation == Operation::Alltoall)
            MPI_Alltoall(outgoing, size, MPI_CHAR, incoming, size, MPI_CHAR, MPI_COMM_WORLD);
        else
            MPI_Barrier(MPI_COMM_WORLD);
    }

    std::span<std::byte> part(const Buffer& buffer, int index) const {
        return buffer.bytes().subspan(m_size * index, m_size);
    }
    std::span<float> floats(const Buffer& buffer) const {
        return {reinterpret_cast<float*>(buffer.data()), m_size / 4};
    }
    std::uint32_t numberOf(int from, int to) const { return m_batch + from * 7919U + to * 104729U; }

    // Small whole numbers, whose sum is exact in any order.
    float term(std::size_t index) const { return static_cast<float>((index + m_batch) % 7 + 1); }

    void fill() {
        if (m_test.operation == Operation::Broadcast && m_rank.number == 0)
            fillPayload(part(m_incoming, 0), m_batch);
        if (m_test.operation == Operation::Alltoall)
            for (int to = 0; to < m_rank.world; ++to)
                fillPayload(part(m_outgoing, to), numberOf(m_rank.number, to));
        if (m_test.operation == Operation::Allreduce)
            for (std::size_t i = 0; i < m_size / 4; ++i) floats(m_outgoing)[i] = term(i);
    }

    void check() const {
        if (m_test.operation == Operation::Broadcast) checkPayload(part(m_incoming, 0), m_batch);
        if (m_test.operation == Operation::Alltoall)
            for (int from = 0; from < m_rank.world; ++from)
                checkPayload(part(m_incoming, from), numberOf(from, m_rank.number));
        if (m_test.operation != Operation::Allreduce) return;
        for (std::size_t i = 0; i < m_size / 4; ++i)
            if (const float expected = term(i) * static_cast<float>(m_rank.world);
                floats(m_incoming)[i] != expected)
                throw Error(FailureKind::Corruption,
                            fmt::format("Allreduce gave {} in place of {} on rank {}.", floats(m_incoming)[i],
                                        expected, m_rank.number),
                            "Try another collective component, such as --mca coll=^hcoll.");
    }

    std::size_t m_parts;
    Buffer m_outgoing;
    Buffer m_incoming;
    std::size_t m_size = 0;
    std::uint32_t m_batch = 0;
    std::vector<std::uint64_t> m_mean;
    std::vector<std::uint64_t> m_slowest;
};

} // namespace

std::unique_ptr<MpiExchange> collectiveExchange(const Rank& rank) {
    return std::make_unique<Collective>(rank);
}

} // namespace rdmascope
