// librdmacm connects the RC queue pairs. It has no UC, so UC and UD pairs take the route that it found for
// the control pair.
#include "agents/verbs/connect.h"

#include "agents/measure/socketaddress.h"
#include "agents/verbs/errors.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <poll.h>

#include <cstring>

namespace rdmascope {
namespace {

class CmConnector {
public:
    CmConnector(const Measure& task, const VerbsOptions& options, Connection& connection)
        : m_task(task),
          m_options(options),
          m_connection(connection),
          m_own(task.ownEnd()),
          m_peer(task.workload.ends.at(1 - task.end)),
          m_milliseconds(static_cast<int>(task.workload.timeout.count() * 1000)) {
        m_connection.cmEvents =
            created(rdmacm().rdma_create_event_channel(), "open rdma_cm", "rdma_create_event_channel");
    }

    // Binding to the address is what chooses the device and the GID.
    Owned<rdma_cm_id> boundId() const {
        rdma_cm_id* id = nullptr;
        succeed(rdmacm().rdma_create_id(m_connection.cmEvents.get(), &id, nullptr, RDMA_PS_TCP),
                "open rdma_cm", "rdma_create_id");
        Owned<rdma_cm_id> owned(id);
        succeed(rdmacm().rdma_bind_addr(id, SocketAddress(m_own.address, m_own.iface, 0).get()),
                "bind rdma_cm to the address", "rdma_bind_addr");
        if (!id->verbs || m_own.device != id->verbs->device->name || m_own.port != id->port_num)
            throw Error(
                FailureKind::Unavailable,
                fmt::format("rdma_cm does not put {} on {}:{}.", m_own.address, m_own.device, m_own.port),
                "Use --connect manual.");
        return owned;
    }

    void call() {
        auto* id = endpoint().connections.emplace_back(boundId()).get();
        if (const auto tos = m_options.trafficClass) setOption(id, RDMA_OPTION_ID_TOS, *tos);
        SocketAddress peer(m_peer.address, m_own.iface, endpoint().peer.port);
        succeed(rdmacm().rdma_resolve_addr(id, nullptr, peer.get(), m_milliseconds), "look for the peer",
                "rdma_resolve_addr");
        await(RDMA_CM_EVENT_ADDR_RESOLVED);
        succeed(rdmacm().rdma_resolve_route(id, m_milliseconds), "look for a route", "rdma_resolve_route");
        await(RDMA_CM_EVENT_ROUTE_RESOLVED);
        auto parameters = addQueuePair(id);
        parameters.private_data = &m_task.token;
        parameters.private_data_len = sizeof m_task.token;
        succeed(rdmacm().rdma_connect(id, &parameters), "connect", "rdma_connect");
        await(RDMA_CM_EVENT_ESTABLISHED);
    }

    // The next request may overtake the news that the last one is established.
    void answer(std::size_t count) {
        for (std::size_t established = 0; established < count;) {
            auto event = nextEvent(-1);
            if (event->event == RDMA_CM_EVENT_ESTABLISHED) {
                ++established;
                continue;
            }
            if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
                throwUnreachable(rdmacm().rdma_event_str(event->event));
            const auto& request = event->param.conn;
            const bool known = request.private_data_len >= sizeof m_task.token &&
                               std::memcmp(request.private_data, &m_task.token, sizeof m_task.token) == 0;
            Owned<rdma_cm_id> id(event->id);
            event.reset();
            if (!known) {
                rdmacm().rdma_reject(id.get(), nullptr, 0);
                continue;
            }
            auto* accepted = endpoint().connections.emplace_back(std::move(id)).get();
            auto parameters = addQueuePair(accepted);
            succeed(rdmacm().rdma_accept(accepted, &parameters), "accept the connection", "rdma_accept");
        }
    }

private:
    Endpoint& endpoint() const { return *m_connection.endpoint; }

    static void setOption(rdma_cm_id* id, int option, int value) {
        auto byte = static_cast<std::uint8_t>(value);
        succeed(rdmacm().rdma_set_option(id, RDMA_OPTION_ID, option, &byte, sizeof byte),
                "set an rdma_cm option", "rdma_set_option");
    }

    rdma_conn_param addQueuePair(rdma_cm_id* id) {
        if (id->verbs->device->transport_type != IBV_TRANSPORT_IWARP)
            setOption(id, RDMA_OPTION_ID_ACK_TIMEOUT, m_options.ackTimeout);
        endpoint().addQueuePair([&](ibv_qp_init_attr_ex& wanted) {
            return rdmacm().rdma_create_qp_ex(id, &wanted) == 0 ? id->qp : nullptr;
        });
        const auto reads = static_cast<std::uint8_t>(
            std::min(endpoint().address().readsAtOnce, endpoint().peer.readsAtOnce));
        return {.responder_resources = reads,
                .initiator_depth = reads,
                .retry_count = static_cast<std::uint8_t>(m_options.retries),
                .rnr_retry_count = 7};
    }

    Owned<rdma_cm_event> nextEvent(int milliseconds) const {
        pollfd waiting{m_connection.cmEvents->fd, POLLIN, 0};
        if (poll(&waiting, 1, milliseconds) == 0) throwUnreachable("no answer");
        rdma_cm_event* event = nullptr;
        succeed(rdmacm().rdma_get_cm_event(m_connection.cmEvents.get(), &event), "wait for rdma_cm",
                "rdma_get_cm_event");
        return Owned<rdma_cm_event>(event);
    }

    void await(rdma_cm_event_type wanted) const {
        if (const auto event = nextEvent(m_milliseconds); event->event != wanted)
            throwUnreachable(rdmacm().rdma_event_str(event->event));
    }

    [[noreturn]] void throwUnreachable(const char* why) const {
        throw Error(FailureKind::Unreachable,
                    fmt::format("rdma_cm could not connect {} to {} at {} ({}).", m_own.address, m_peer.node,
                                m_peer.address, why),
                    "Check that both addresses are on the same rail and VLAN, or try --connect manual.");
    }

    const Measure& m_task;
    const VerbsOptions& m_options;
    Connection& m_connection;
    const WorkloadEnd& m_own;
    const WorkloadEnd& m_peer;
    int m_milliseconds;
};

// What rdma_cm gave the queue pair. A query of the pair itself leaves parts out on many devices.
std::optional<Route> routeOf(rdma_cm_id* id) {
    if (id->verbs->device->transport_type == IBV_TRANSPORT_IWARP || !rdmacm().rdma_init_qp_attr)
        return std::nullopt;
    const auto attributesFor = [&](ibv_qp_state state) {
        ibv_qp_attr attributes{.qp_state = state};
        int mask = 0;
        succeed(rdmacm().rdma_init_qp_attr(id, &attributes, &mask), "read the route", "rdma_init_qp_attr");
        return attributes;
    };
    const auto ready = attributesFor(IBV_QPS_RTR);
    return Route{ready.ah_attr, ready.path_mtu, attributesFor(IBV_QPS_INIT).pkey_index};
}

} // namespace

Connection connectThroughCm(const Measure& task, const VerbsOptions& options, Channel& channel) {
    if (!rdmacm().loaded())
        throw Error(FailureKind::Unavailable, "librdmacm is not installed.",
                    "Install it, or use --connect manual.");
    Connection connection;
    CmConnector connector(task, options, connection);
    connection.cmDevice = connector.boundId();
    connection.endpoint =
        std::make_unique<Endpoint>(options, connection.cmDevice->verbs, connection.cmDevice->port_num);
    auto& endpoint = *connection.endpoint;

    const bool leads = task.end == 0, reliable = options.type == IBV_QPT_RC;
    auto listener = leads ? nullptr : connector.boundId();
    auto own = endpoint.address();
    if (listener) {
        succeed(rdmacm().rdma_listen(listener.get(), 16), "listen", "rdma_listen");
        own.port = ntohs(rdmacm().rdma_get_src_port(listener.get()));
    }
    channel.send(own);
    endpoint.peer = channel.expect<Address>();
    const std::size_t connected = reliable ? options.queuePairs + 1 : 1;
    if (leads)
        for (std::size_t i = 0; i < connected; ++i) connector.call();
    else
        connector.answer(connected);
    listener.reset();

    // rdma_cm's own wait for a missing receive buffer is 655 ms. iWARP has no such timer, and refuses this.
    ibv_qp_attr shorter{.min_rnr_timer = 12};
    for (const auto& pair : endpoint.pairs) verbs().ibv_modify_qp(pair.get(), &shorter, IBV_QP_MIN_RNR_TIMER);
    connection.route = routeOf(endpoint.connections.front().get());
    if (reliable) return connection;

    if (!connection.route)
        throw Error(FailureKind::Unavailable, "This librdmacm does not tell its route, which UC and UD need.",
                    "Use --connect manual.");
    for (std::uint32_t i = 0; i < options.queuePairs; ++i) endpoint.addQueuePair();
    channel.send(endpoint.address());
    endpoint.peer = channel.expect<Address>();
    for (std::size_t i = 1; i < endpoint.pairs.size(); ++i) activate(endpoint, i, *connection.route, task);
    return connection;
}

} // namespace rdmascope
