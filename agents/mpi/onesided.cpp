// mpi.put.* and mpi.get.*, as OSU's one-sided tests: with flush the latency is the whole operation, and with
// fence or PSCW half of a ping-pong.
#include "agents/mpi/exchange.h"

#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

// The messages of a window go to different places, as far as this much memory allows.
std::size_t exposedBytes(const Step& step) {
    const auto largest = step.sizes.back().count;
    return step.isLatency() ? largest : std::max(largest, std::min<std::uint64_t>(largest * 64, 16U << 20U));
}

// On any end, since all ranks must make their window with the same call.
bool placesBuffers(const Step& step) {
    return std::ranges::any_of(step.ends, [&](const End& end) {
        const auto settings = step.settingsOf(end);
        return settings.has(key::memoryNode) || settings[key::hugePages];
    });
}

class OneSided : public MpiExchange {
public:
    explicit OneSided(const Rank& rank)
        : MpiExchange(rank),
          m_sync(m_settings[key::sync]),
          m_size(exposedBytes(rank.task.step)),
          m_local(m_size, m_settings) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        if (placesBuffers(rank.task.step))
            exposeOwnBuffer();
        else
            exposeAllocatedBuffer();
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
        MPI_Group everyone = MPI_GROUP_NULL;
        const int peer = rank.peer();
        MPI_Comm_group(MPI_COMM_WORLD, &everyone);
        MPI_Group_incl(everyone, 1, &peer, &m_peerGroup);
        MPI_Group_free(&everyone);
    }

    ~OneSided() override {
        if (std::uncaught_exceptions() > 0)
            return; // freeing needs every rank, and the job is about to be ended
        MPI_Group_free(&m_peerGroup);
        MPI_Win_free(&m_window);
    }

    // Components name their windows "rdma window 3"; only osc/sm leaves the name empty.
    std::map<std::string, std::string> granted() const override {
        std::array<char, MPI_MAX_OBJECT_NAME> name{};
        int length = 0;
        MPI_Win_get_name(m_window, name.data(), &length);
        const auto words = split(name.data());
        return {{"osc", words.empty() ? "sm" : words.front()},
                {"memory-node", m_exposed ? m_exposed->numaNode() : ""}};
    }

private:
    // As OSU does.
    void exposeAllocatedBuffer() {
        std::byte* exposed = nullptr;
        if (MPI_Win_allocate(static_cast<MPI_Aint>(m_size), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &exposed,
                             &m_window) != MPI_SUCCESS)
            throw Error(FailureKind::MpiEnvironment, "None of MPI's one-sided components works on this path.",
                        "Choose one with --mpi-path ucx or --mpi-path tcp.");
        std::fill_n(exposed, m_size, std::byte{0});
    }

    void exposeOwnBuffer() {
        const auto& exposed = m_exposed.emplace(m_size, m_settings);
        if (MPI_Win_create(exposed.data(), static_cast<MPI_Aint>(m_size), 1, MPI_INFO_NULL, MPI_COMM_WORLD,
                           &m_window) != MPI_SUCCESS)
            throw Error(FailureKind::MpiEnvironment,
                        "None of MPI's one-sided components can expose a buffer of ours on this path.",
                        "Leave out --memory-node and --huge-pages, or choose another --mpi-path.");
    }

    Batch play(const BatchRequest& asked) override {
        const bool locks = m_sync == "flush" && m_rank.sends();
        if (locks) lockPeer();
        const auto batch = m_sync == "flush"   ? flushed(asked)
                           : m_sync == "fence" ? fenced(asked)
                                               : posted(asked);
        if (locks) MPI_Win_unlock(m_rank.peer(), m_window);
        return batch;
    }

    // MPI may put off taking the lock until the first access, whose time would then hold one more round trip.
    void lockPeer() {
        MPI_Win_lock(MPI_LOCK_SHARED, m_rank.peer(), 0, m_window);
        access({.bytes = {1}}, 1);
        MPI_Win_flush(m_rank.peer(), m_window);
    }

    void access(const BatchRequest& asked, int count) {
        const int size = static_cast<int>(asked.bytes.count), peer = m_rank.peer();
        std::size_t offset = 0;
        for (int i = 0; i < count; ++i, offset += asked.bytes.count) {
            if (offset + asked.bytes.count > m_size) offset = 0;
            const auto place = static_cast<MPI_Aint>(offset);
            if (m_test.operation == Operation::Write)
                MPI_Put(m_local.data() + offset, size, MPI_CHAR, peer, place, size, MPI_CHAR, m_window);
            else
                MPI_Get(m_local.data() + offset, size, MPI_CHAR, peer, place, size, MPI_CHAR, m_window);
        }
    }

    // The target waits inside MPI for the next request, which is the progress that emulated access needs.
    Batch flushed(const BatchRequest& asked) {
        const auto burst = [&, sends = m_rank.sends()](int count) {
            if (!sends) return;
            access(asked, count);
            MPI_Win_flush(m_rank.peer(), m_window);
        };
        return m_test.metric == Metric::Latency ? timePairs(asked, [&] { burst(1); })
                                                : timeWindows(asked, burst);
    }

    Batch fenced(const BatchRequest& asked) {
        const auto burst = [&](int count) {
            MPI_Win_fence(0, m_window);
            if (m_rank.sends()) access(asked, count);
            MPI_Win_fence(0, m_window);
        };
        if (m_test.metric != Metric::Latency) return timeWindows(asked, burst);
        return timePairs(asked, [&] {
            burst(1);
            if (!m_rank.sends()) access(asked, 1);
            MPI_Win_fence(0, m_window);
        });
    }

    Batch posted(const BatchRequest& asked) {
        const auto epoch = [&](bool accesses, int count) {
            if (accesses) {
                MPI_Win_start(m_peerGroup, 0, m_window);
                access(asked, count);
                MPI_Win_complete(m_window);
            } else {
                MPI_Win_post(m_peerGroup, 0, m_window);
                MPI_Win_wait(m_window);
            }
        };
        const auto trip = [&] {
            epoch(m_rank.sends(), 1);
            epoch(!m_rank.sends(), 1);
        };
        if (m_test.metric == Metric::Latency) {
            trip(); // untimed: the first finds the peer's window posted already, and so is too short
            return timePairs(asked, trip);
        }
        // Completing an epoch promises nothing about the target, so the last one is acknowledged.
        auto left = asked.count;
        return timeWindows(asked, [&](int count) {
            epoch(m_rank.sends(), count);
            left -= count;
            if (left == 0) epoch(!m_rank.sends(), 0);
        });
    }

    std::string m_sync;
    std::size_t m_size;
    Buffer m_local;
    std::optional<Buffer> m_exposed; // unless MPI allocates it
    MPI_Win m_window = MPI_WIN_NULL;
    MPI_Group m_peerGroup = MPI_GROUP_NULL;
};

} // namespace

std::unique_ptr<MpiExchange> oneSidedExchange(const Rank& rank) {
    return std::make_unique<OneSided>(rank);
}

} // namespace rdmascope
