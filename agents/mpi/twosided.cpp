// mpi.lat, mpi.bw and mpi.bibw, as osu_latency, osu_bw (osu_mbw_mr for several pairs) and osu_bibw.
#include "agents/mpi/exchange.h"

namespace rdmascope {
namespace {

class TwoSided : public MpiExchange {
public:
    explicit TwoSided(const Rank& rank)
        : MpiExchange(rank),
          m_outgoing(rank.task.step.sizes.back().count, m_settings),
          m_incoming(rank.task.step.sizes.back().count, m_settings) {}

    std::map<std::string, std::string> granted() const override {
        return {{"memory-node", m_incoming.numaNode()}};
    }

private:
    static constexpr int tag = 1;

    Batch play(const BatchRequest& asked) override {
        return m_test.metric == Metric::Latency ? pingPong(asked) : stream(asked);
    }

    Batch pingPong(const BatchRequest& asked) {
        const int size = static_cast<int>(asked.bytes.count), peer = m_rank.peer();
        auto *outgoing = m_outgoing.data(), *incoming = m_incoming.data();
        const auto send = [=] { MPI_Send(outgoing, size, MPI_CHAR, peer, tag, MPI_COMM_WORLD); };
        const auto receive = [=] {
            MPI_Recv(incoming, size, MPI_CHAR, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        };
        if (m_rank.sends())
            return timePairs(asked, [=] {
                send();
                receive();
            });
        return timePairs(asked, [=] {
            receive();
            send();
        });
    }

    Batch stream(const BatchRequest& asked) {
        const int size = static_cast<int>(asked.bytes.count), peer = m_rank.peer();
        const bool twoWay = m_test.metric == Metric::TwoWayBandwidth, sends = m_rank.sends();
        m_requests.resize(2 * asked.window);
        return timeWindows(asked, [&](int count) {
            auto* request = m_requests.data();
            if (twoWay || !sends)
                for (int i = 0; i < count; ++i)
                    MPI_Irecv(m_incoming.data(), size, MPI_CHAR, peer, tag, MPI_COMM_WORLD, request++);
            if (twoWay || sends)
                for (int i = 0; i < count; ++i)
                    MPI_Isend(m_outgoing.data(), size, MPI_CHAR, peer, tag, MPI_COMM_WORLD, request++);
            MPI_Waitall(static_cast<int>(request - m_requests.data()), m_requests.data(),
                        MPI_STATUSES_IGNORE);
            if (twoWay) return;
            if (sends)
                MPI_Recv(m_incoming.data(), 1, MPI_CHAR, peer, tag + 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            else
                MPI_Send(m_outgoing.data(), 1, MPI_CHAR, peer, tag + 1, MPI_COMM_WORLD);
        });
    }

    Buffer m_outgoing;
    Buffer m_incoming;
    std::vector<MPI_Request> m_requests;
};

} // namespace

std::unique_ptr<MpiExchange> twoSidedExchange(const Rank& rank) {
    return std::make_unique<TwoSided>(rank);
}

} // namespace rdmascope
