// The verbs resources of one end: buffers, completion queues and queue pairs.
#pragma once

#include "agents/measure/placement.h"
#include "agents/verbs/options.h"
#include "core/wire/message.h"

#include <functional>

namespace rdmascope {

inline constexpr std::uint32_t controlDepth = 32;
inline constexpr std::size_t controlSlotSize = 64;
inline constexpr std::uint32_t datagramKey = 0x11111111;

// Queue pair 0 is always RC and carries control messages, so that a test needs no path but the one that
// it measures. The others carry the data.
class Endpoint {
public:
    Endpoint(const VerbsOptions& chosen, ibv_context* device, int portNumber);

    // Adds the next queue pair, made by `create` with the largest inline size that the device grants.
    void addQueuePair(const std::function<ibv_qp*(ibv_pd*, ibv_qp_init_attr*)>& create);
    void postFirstReceives();

    Address address() const;
    ibv_qp* controlPair() const { return pairs.front().get(); }
    ibv_qp* dataPair(std::uint32_t index) const { return pairs[index + 1].get(); }

    // Sent and received bytes lie on different pages, so polling for one never contends with the other.
    std::byte* sendSlot(std::uint32_t slot) const { return buffer.data() + slot * options.slotSize; }
    std::byte* receiveSlot(std::uint32_t slot) const { return sendSlot(options.slots + slot); }
    std::byte* controlSlot(std::uint32_t slot) const {
        return sendSlot(2 * options.slots) + slot * controlSlotSize;
    }

    // The data request for that many bytes at an offset into both ends' buffers. It points to `segment`.
    ibv_send_wr request(ibv_sge& segment, Bytes bytes, std::uint32_t pair, std::size_t offset) const;

    void post(ibv_qp* pair, ibv_send_wr& first) const {
        ibv_send_wr* rejected = nullptr;
        if (const int error = ibv_post_send(pair, &first, &rejected); error != 0) [[unlikely]]
            throwRejected(error, "ibv_post_send");
    }

    // Posts the data receive with this id: its queue pair in the upper half, and its slot in the lower.
    void postReceive(std::uint64_t id) {
        m_receiveSegment.addr = reinterpret_cast<std::uintptr_t>(receiveSlot(static_cast<std::uint32_t>(id)));
        m_receive.wr_id = id;
        ibv_recv_wr* rejected = nullptr;
        const int error = sharedQueue ? ibv_post_srq_recv(sharedQueue.get(), &m_receive, &rejected)
                                      : ibv_post_recv(pairs[(id >> 32U) + 1].get(), &m_receive, &rejected);
        if (error != 0) [[unlikely]]
            throwRejected(error, "ibv_post_recv");
    }

    // The completions that are ready. Throws for one that failed.
    std::span<const ibv_wc> poll(const Owned<ibv_cq>& queue, std::span<ibv_wc> room) const {
        const int count = ibv_poll_cq(queue.get(), static_cast<int>(room.size()), room.data());
        if (count < 0) [[unlikely]]
            throwFailed(IBV_WC_GENERAL_ERR);
        for (int i = 0; i < count; ++i)
            if (room[i].status != IBV_WC_SUCCESS) [[unlikely]]
                throwFailed(room[i].status);
        return room.first(count);
    }

    // Call it when all queues were empty, and poll them again afterwards: every other call only arms them.
    void sleep();

    const VerbsOptions& options;
    ibv_context* context;
    std::uint8_t port;
    ibv_device_attr limits{};
    Buffer buffer;
    Owned<ibv_pd> domain;
    Owned<ibv_mr> region;
    bool relaxed = false; // whether it was registered with relaxed ordering
    Owned<ibv_mr> controlRegion;
    Owned<ibv_comp_channel> events;
    Owned<ibv_cq> controlQueue;
    Owned<ibv_cq> sendQueue;
    Owned<ibv_cq> receiveQueue;
    Owned<ibv_srq> sharedQueue;
    std::vector<Owned<rdma_cm_id>> connections; // which must outlive their queue pairs
    Owned<ibv_ah> datagramRoute;
    std::vector<Owned<ibv_qp>> pairs;
    std::uint32_t receiveDepth = 1;
    std::uint32_t inlineLimit = 0;
    Address peer;

private:
    [[noreturn, gnu::cold]] void throwFailed(ibv_wc_status status) const;
    [[noreturn, gnu::cold]] void throwRejected(int error, const char* call) const;
    std::optional<ibv_wc_status> firstFault() const;
    void registerBuffers();

    ibv_sge m_receiveSegment{};
    ibv_recv_wr m_receive{};
    bool m_armed = false;
};

} // namespace rdmascope
