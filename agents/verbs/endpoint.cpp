#include "agents/verbs/endpoint.h"

#include "agents/verbs/errors.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>

#include <algorithm>

namespace rdmascope {

Endpoint::Endpoint(const VerbsOptions& chosen, ibv_context* device, int portNumber)
    : options(chosen),
      context(device),
      port(static_cast<std::uint8_t>(portNumber)),
      buffer(2 * options.slotSize * options.slots + 2 * controlSlotSize * controlDepth, options.buffers) {
    succeed(verbs().ibv_query_device(context, &limits), "query the device", "ibv_query_device");
    if (options.operation == Operation::Atomic && limits.atomic_cap == IBV_ATOMIC_NONE)
        throw Error(FailureKind::Unavailable, "The device has no atomic operations.", "Choose another test.");
    const auto deepest = static_cast<std::uint32_t>(limits.max_qp_wr);
    if (options.sendDepth > deepest)
        throw Error(FailureKind::Unavailable,
                    fmt::format("The device's queues hold at most {} requests.", deepest),
                    "Use a smaller --window.");
    domain = created(verbs().ibv_alloc_pd(context), "allocate a protection domain", "ibv_alloc_pd");
    registerBuffers();

    events = created(verbs().ibv_create_comp_channel(context), "create an event channel",
                     "ibv_create_comp_channel");
    fcntl(events->fd, F_SETFL, O_NONBLOCK);
    const auto completionQueue = [&](std::uint32_t depth) {
        return created(verbs().ibv_create_cq(context, static_cast<int>(depth), nullptr, events.get(), 0),
                       "create a completion queue", "ibv_create_cq");
    };
    // A whole number of turns through the slots, so that consecutive messages land in consecutive slots.
    if (options.receives)
        receiveDepth =
            std::min(std::max(512U, 2 * options.sendDepth), deepest) / options.slots * options.slots;
    controlQueue = completionQueue(2 * controlDepth);
    sendQueue = completionQueue(options.sendDepth * options.queuePairs);
    receiveQueue = completionQueue(receiveDepth * options.queuePairs);
    if (options.receives && options.sharedReceiveQueue) {
        ibv_srq_init_attr wanted{.attr = {.max_wr = receiveDepth * options.queuePairs, .max_sge = 1}};
        sharedQueue = created(verbs().ibv_create_srq(domain.get(), &wanted), "create a shared receive queue",
                              "ibv_create_srq");
    }
    m_receiveSegment = {.length = static_cast<std::uint32_t>(options.slotSize), .lkey = region->lkey};
    m_receive = {.sg_list = &m_receiveSegment, .num_sge = 1};
}

// The peer is allowed only what this test needs.
void Endpoint::registerBuffers() {
    int access = IBV_ACCESS_LOCAL_WRITE;
    // An iWARP read writes its answer as the peer would.
    const bool iwarp = context->device->transport_type == IBV_TRANSPORT_IWARP;
    if (options.operation == Operation::Write || (options.operation == Operation::Read && iwarp))
        access |= IBV_ACCESS_REMOTE_WRITE;
    if (options.operation == Operation::Read) access |= IBV_ACCESS_REMOTE_READ;
    if (options.operation == Operation::Atomic) access |= IBV_ACCESS_REMOTE_ATOMIC;
    const auto pin = [&](std::byte* start, std::size_t length, int rights) {
        Owned<ibv_mr> pinned(verbs().registerMemory(domain.get(), start, length, rights));
        if (!pinned) throw Error(registrationFailure({buffer.bytes().size()}));
        return pinned;
    };
    const auto size = 2 * options.slotSize * options.slots;
    // Libraries from before 2020 refuse the flag, which is a failure only if it was asked for.
    if (options.relaxesOrdering)
        region.reset(
            verbs().registerMemory(domain.get(), buffer.data(), size, access | IBV_ACCESS_RELAXED_ORDERING));
    relaxed = region != nullptr;
    if (!relaxed && options.needsRelaxedOrdering) throw Error(registrationFailure({buffer.bytes().size()}));
    if (!relaxed) region = pin(buffer.data(), size, access);
    controlRegion = pin(controlSlot(0), 2 * controlSlotSize * controlDepth, IBV_ACCESS_LOCAL_WRITE);
}

void Endpoint::addQueuePair(const std::function<ibv_qp*(ibv_pd*, ibv_qp_init_attr*)>& create) {
    if (pairs.empty()) {
        ibv_qp_init_attr wanted{.send_cq = controlQueue.get(),
                                .recv_cq = controlQueue.get(),
                                .cap = {controlDepth, controlDepth, 1, 1, 0},
                                .qp_type = IBV_QPT_RC};
        pairs.push_back(created(create(domain.get(), &wanted), "create an RC queue pair", "ibv_create_qp"));
        return;
    }
    for (const auto inlineSize : options.inlineSizes) {
        ibv_qp_init_attr wanted{.send_cq = sendQueue.get(),
                                .recv_cq = receiveQueue.get(),
                                .srq = sharedQueue.get(),
                                .cap = {options.sendDepth, sharedQueue ? 0 : receiveDepth, 1, 1, inlineSize},
                                .qp_type = options.type};
        if (auto* pair = create(domain.get(), &wanted)) {
            pairs.emplace_back(pair);
            inlineLimit = std::min(inlineSize, wanted.cap.max_inline_data);
            return;
        }
    }
    auto failure =
        systemFailure(fmt::format("create a queue pair with --qp {}, --window {} and --inline {}",
                                  nameOf(options.qp), options.sendDepth, options.inlineSizes.back()),
                      "ibv_create_qp");
    failure.kind = FailureKind::Unavailable;
    failure.nextStep = "The device may lack that type, or allow less.";
    throw Error(failure);
}

void Endpoint::postFirstReceives() {
    if (!options.receives) return;
    for (std::uint64_t pair = 0; pair < options.queuePairs; ++pair)
        for (std::uint32_t i = 0; i < receiveDepth; ++i) postReceive(pair << 32U | i % options.slots);
}

Address Endpoint::address() const {
    Address own{.remoteKey = region->rkey,
                .sendArea = reinterpret_cast<std::uintptr_t>(sendSlot(0)),
                .receiveArea = reinterpret_cast<std::uintptr_t>(receiveSlot(0)),
                .readsAtOnce = std::min({limits.max_qp_rd_atom, limits.max_qp_init_rd_atom, 255})};
    for (const auto& pair : pairs) own.queuePairs.push_back(pair->qp_num);
    return own;
}

ibv_send_wr Endpoint::request(ibv_sge& segment, Bytes bytes, std::uint32_t pair, std::size_t offset) const {
    const bool reads = options.operation == Operation::Read, atomic = options.operation == Operation::Atomic;
    segment = {.addr = reinterpret_cast<std::uintptr_t>(reads ? receiveSlot(0) : sendSlot(0)) + offset,
               .length = static_cast<std::uint32_t>(bytes.count),
               .lkey = region->lkey};
    ibv_send_wr made{.sg_list = &segment, .num_sge = 1, .opcode = options.opcode};
    if (bytes.count <= inlineLimit) made.send_flags = IBV_SEND_INLINE;
    if (options.type == IBV_QPT_UD)
        made.wr.ud = {datagramRoute.get(), peer.queuePairs.at(pair + 1), datagramKey};
    else if (atomic)
        made.wr.atomic = {peer.receiveArea, 1, 0, peer.remoteKey};
    else
        made.wr.rdma = {(reads ? peer.sendArea : peer.receiveArea) + offset, peer.remoteKey};
    return made;
}

void Endpoint::sleep() {
    m_armed = !m_armed;
    if (m_armed) {
        for (const auto* queue : {&controlQueue, &sendQueue, &receiveQueue})
            ibv_req_notify_cq(queue->get(), 0);
        return;
    }
    pollfd waiting{events->fd, POLLIN, 0};
    ::poll(&waiting, 1, 20);
    ibv_cq* queue = nullptr;
    void* unused = nullptr;
    while (verbs().ibv_get_cq_event(events.get(), &queue, &unused) == 0) verbs().ibv_ack_cq_events(queue, 1);
}

// Once a queue pair breaks, everything on it is flushed. The request that broke it is the one to report.
std::optional<ibv_wc_status> Endpoint::firstFault() const {
    ibv_wc completion{};
    for (const auto* queue : {&sendQueue, &receiveQueue, &controlQueue})
        while (ibv_poll_cq(queue->get(), 1, &completion) > 0)
            if (completion.status != IBV_WC_SUCCESS && completion.status != IBV_WC_WR_FLUSH_ERR)
                return completion.status;
    return std::nullopt;
}

void Endpoint::throwFailed(ibv_wc_status status) const {
    throw Error(completionFailure(status == IBV_WC_WR_FLUSH_ERR ? firstFault().value_or(status) : status));
}

void Endpoint::throwRejected(int error, const char* call) const {
    if (const auto fault = firstFault()) throw Error(completionFailure(*fault));
    errno = error;
    throw Error(systemFailure("post a work request", call));
}

} // namespace rdmascope
