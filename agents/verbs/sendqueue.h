// Posting to a queue pair, through ibv_wr_* or ibv_post_send. perftest takes the first where it can, since it
// spares the provider reading a list of requests.
#pragma once

#include "agents/rdma/library.h"

namespace rdmascope {

class SendQueue {
public:
    // `extended` is null for a queue pair that was not made for ibv_wr_*.
    SendQueue(ibv_qp* pair, ibv_qp_ex* extended) : m_pair(pair), m_extended(extended) {}

    // Each request has one segment. Returns an errno.
    int post(ibv_send_wr& first) const {
        if (!m_extended) {
            ibv_send_wr* rejected = nullptr;
            return ibv_post_send(m_pair, &first, &rejected);
        }
        ibv_wr_start(m_extended);
        for (const auto* request = &first; request; request = request->next) add(*request);
        return ibv_wr_complete(m_extended);
    }

    bool isExtended() const { return m_extended != nullptr; }

private:
    void add(const ibv_send_wr& request) const {
        m_extended->wr_id = request.wr_id;
        m_extended->wr_flags = request.send_flags;
        addOperation(request);
        if (m_pair->qp_type == IBV_QPT_UD) {
            const auto& target = request.wr.ud;
            ibv_wr_set_ud_addr(m_extended, target.ah, target.remote_qpn, target.remote_qkey);
        }
        const auto& segment = *request.sg_list;
        if ((request.send_flags & IBV_SEND_INLINE) != 0)
            // NOLINTNEXTLINE(performance-no-int-to-ptr): verbs keeps addresses as numbers
            ibv_wr_set_inline_data(m_extended, reinterpret_cast<void*>(segment.addr), segment.length);
        else
            ibv_wr_set_sge(m_extended, segment.lkey, segment.addr, segment.length);
    }

    void addOperation(const ibv_send_wr& request) const {
        const auto& rdma = request.wr.rdma;
        const auto& atomic = request.wr.atomic;
        switch (request.opcode) {
        case IBV_WR_RDMA_WRITE:
            return ibv_wr_rdma_write(m_extended, rdma.rkey, rdma.remote_addr);
        case IBV_WR_RDMA_WRITE_WITH_IMM:
            return ibv_wr_rdma_write_imm(m_extended, rdma.rkey, rdma.remote_addr, request.imm_data);
        case IBV_WR_RDMA_READ:
            return ibv_wr_rdma_read(m_extended, rdma.rkey, rdma.remote_addr);
        case IBV_WR_ATOMIC_FETCH_AND_ADD:
            return ibv_wr_atomic_fetch_add(m_extended, atomic.rkey, atomic.remote_addr, atomic.compare_add);
        case IBV_WR_ATOMIC_CMP_AND_SWP:
            return ibv_wr_atomic_cmp_swp(m_extended, atomic.rkey, atomic.remote_addr, atomic.compare_add,
                                         atomic.swap);
        case IBV_WR_SEND_WITH_IMM:
            return ibv_wr_send_imm(m_extended, request.imm_data);
        default:
            return ibv_wr_send(m_extended);
        }
    }

    ibv_qp* m_pair;
    ibv_qp_ex* m_extended;
};

// What a queue pair must be made with, to post that opcode through ibv_wr_*.
inline std::uint64_t sendOperationFlag(ibv_wr_opcode opcode) {
    static_assert(IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD == 1 << IBV_WR_ATOMIC_FETCH_AND_ADD);
    return std::uint64_t{1} << opcode;
}

} // namespace rdmascope
