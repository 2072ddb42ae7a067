// mpi.lat, mpi.bw and mpi.bibw, as osu_latency, osu_bw (osu_mbw_mr for several pairs) and osu_bibw.
#include "agents/mpi/exchange.h"

namespace rdmascope {
namespace {

class TwoSided : public MpiExchange {
public:
    explicit TwoSided(const Rank& rank)
        : MpiExchange(rank),
          m_outgoing(rank.task.workload.sizes.back().count, m_end.buffers),
          m_incoming(rank.task.workload.sizes.back().count, m_end.buffers) {}

    void addGranted(Granted& granted) const override {
        granted.others["memory-node"] = m_incoming.numaNode();
    }

private:
    static constexpr int tag = 1;

    Batch play(const BatchRequest& request) override {
        return m_test.metric == Metric::Latency ? pingPong(request) : stream(request);
    }

    Batch pingPong(const BatchRequest& request) {
        const int size = static_cast<int>(request.bytes.count), peer = m_rank.peer();
        auto *outgoing = m_outgoing.data(), *incoming = m_incoming.data();
        const auto send = [=] { MPI_Send(outgoing, size, MPI_CHAR, peer, tag, MPI_COMM_WORLD); };
        const auto receive = [=] {
            MPI_Recv(incoming, size, MPI_CHAR, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        };
        if (m_rank.sends())
            return timePairs(request, [=] {
                send();
                receive();
            });
        return timePairs(request, [=] {
            receive();
            send();
        });
    }

    Batch stream(const BatchRequest& request) {
        const int size = static_cast<int>(request.bytes.count), peer = m_rank.peer();
        const bool twoWay = m_test.metric == Metric::TwoWayBandwidth, sends = m_rank.sends();
        m_requests.resize(2 * request.window);
        return timeWindows(request, [&](int count) {
            auto* next = m_requests.data();
            if (twoWay || !sends)
                for (int i = 0; i < count; ++i)
                    MPI_Irecv(m_incoming.data(), size, MPI_CHAR, peer, tag, MPI_COMM_WORLD, next++);
            if (twoWay || sends)
                for (int i = 0; i < count; ++i)
                    MPI_Isend(m_outgoing.data(), size, MPI_CHAR, peer, tag, MPI_COMM_WORLD, next++);
            MPI_Waitall(static_cast<int>(next - m_requests.data()), m_requests.data(), MPI_STATUSES_IGNORE);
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
