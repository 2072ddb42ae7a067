#include "agents/verbs/verbs.h"

#include "agents/measure/sweep.h"
#include "agents/verbs/connect.h"
#include "agents/verbs/latency.h"
#include "agents/verbs/stream.h"

#include <arpa/inet.h>
#include <fmt/format.h>

namespace rdmascope {
namespace {

// A request for no bytes is a ping, and one for no messages ends the test.
template <class Loop>
class VerbsExchange : public Exchange {
public:
    VerbsExchange(Control& control, Loop& loop) : m_control(control), m_loop(loop) {}

    void ping() override { m_control.announce({.count = 1}); }
    Batch lead(const BatchRequest& request) override {
        m_control.expect(request);
        return m_loop.lead(request);
    }
    void dismiss() override { m_control.announce({}); }

    void follow() override {
        for (auto request = m_control.awaitRequest();;) {
            if (request.bytes.count != 0) {
                request = m_loop.follow(request);
                continue;
            }
            m_control.send({.kind = ControlMessage::Kind::Ready});
            if (request.count == 0) return;
            request = m_control.awaitRequest();
        }
    }

private:
    Control& m_control;
    Loop& m_loop;
};

std::string howWritesAreNoticed(const Endpoint& endpoint) {
    if (endpoint.options.operation != Operation::Write || endpoint.options.metric != Metric::Latency)
        return "";
    if (endpoint.options.sendsImmediate) return "immediate data";
    const auto inOrder = verbs().ibv_query_qp_data_in_order;
    const bool promised = inOrder && inOrder(endpoint.dataPair(0), IBV_WR_RDMA_WRITE, 0) == 1;
    return promised ? "last byte" : "last byte, whose order the device does not promise";
}

QpType typeOf(const ibv_qp& pair) {
    if (pair.qp_type == IBV_QPT_RC) return QpType::Rc;
    return pair.qp_type == IBV_QPT_UC ? QpType::Uc : QpType::Ud;
}

// Read back from the queue pair. UD keeps no route, and has the control pair's.
Granted grantedToQueuePair(const Endpoint& endpoint) {
    const auto& options = endpoint.options;
    const auto pair =
        queryQueuePair(options.type == IBV_QPT_UD ? endpoint.controlPair() : endpoint.dataPair(0));
    Granted granted{.qp = typeOf(*endpoint.dataPair(0)),
                    .device = endpoint.context->device->name,
                    .port = endpoint.port,
                    .inlineLimit = endpoint.inlineLimit,
                    .mtu = 128U << pair.path_mtu};
    auto& others = granted.others;
    others = {{"connect", endpoint.connections.empty() ? "manual" : "cm"},
              {"relaxed-ordering", endpoint.relaxed ? "on" : "off"},
              {"qps", std::to_string(endpoint.pairs.size() - 1)},
              {"srq", endpoint.sharedQueue ? "on" : "off"},
              {"immediate", options.sendsImmediate ? "on" : "off"},
              {"arrival", howWritesAreNoticed(endpoint)},
              {"memory-node", endpoint.buffer.numaNode()}};
    // On RoCE, mlx5 keeps the service level in a field that a query does not read.
    if (ibv_port_attr port{}; verbs().queryPort(endpoint.context, endpoint.port, &port) == 0 &&
                              port.link_layer != IBV_LINK_LAYER_ETHERNET)
        others["sl"] = std::to_string(pair.ah_attr.sl);
    if (pair.ah_attr.is_global != 0) {
        granted.gidIndex = pair.ah_attr.grh.sgid_index;
        others["tclass"] = std::to_string(pair.ah_attr.grh.traffic_class);
    }
    if (granted.qp == QpType::Rc) {
        others["qp-timeout"] = std::to_string(pair.timeout);
        others["retries"] = std::to_string(pair.retry_cnt);
    }
    if (options.operation == Operation::Read) others["reads"] = std::to_string(pair.max_rd_atomic);
    if (__be16 key = 0; verbs().ibv_query_pkey(endpoint.context, endpoint.port, pair.pkey_index, &key) == 0)
        others["pkey"] = fmt::format("{:#06x}", ntohs(key));
    return granted;
}

} // namespace

void measureEnd(const VerbsParameters& parameters, const Measure& task, Channel& channel) {
    if (!verbs().loaded()) throw Error(FailureKind::Unavailable, describe(RdmaSupport::NoLibrary));
    const VerbsOptions options(parameters, task);
    const Clock clock;
    const auto connection = options.connect == ConnectMode::Cm ? connectThroughCm(task, options, channel)
                                                               : connectManually(task, options, channel);
    auto& endpoint = *connection.endpoint;
    endpoint.postFirstReceives();
    Control control(endpoint, clock, task.end == 0 ? task.workload.timeout : endless);

    const auto run = [&](auto&& loop) {
        VerbsExchange exchange(control, loop);
        leadOrFollow(task, task.end == 0, exchange, clock, channel, grantedToQueuePair(endpoint));
    };
    if (options.metric == Metric::Latency)
        run(LatencyLoop(endpoint, control, clock, task.workload.definition));
    else
        run(StreamLoop(endpoint, control, clock));
    // The peer may still be waiting for an acknowledgement from these queue pairs.
    channel.receive();
}

} // namespace rdmascope
