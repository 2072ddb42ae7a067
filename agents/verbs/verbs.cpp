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
    Batch lead(const BatchRequest& asked) override {
        m_control.expect(asked);
        return m_loop.lead(asked);
    }
    void dismiss() override { m_control.announce({}); }

    void follow() override {
        for (auto asked = m_control.awaitRequest();;) {
            if (asked.bytes.count != 0) {
                asked = m_loop.follow(asked);
                continue;
            }
            m_control.send({.kind = ControlMessage::Kind::Ready});
            if (asked.count == 0) return;
            asked = m_control.awaitRequest();
        }
    }

private:
    Control& m_control;
    Loop& m_loop;
};

std::string howWritesAreNoticed(const Endpoint& endpoint) {
    if (endpoint.options.operation != Operation::Write || endpoint.options.metric != Metric::Latency)
        return "";
    if (endpoint.options.numbered) return "immediate data";
    const auto inOrder = verbs().ibv_query_qp_data_in_order;
    const bool promised = inOrder && inOrder(endpoint.dataPair(0), IBV_WR_RDMA_WRITE, 0) == 1;
    return promised ? "last byte" : "last byte, whose order the device does not promise";
}

// Read back from the queue pair. UD keeps no route, and has the control pair's.
std::map<std::string, std::string> grantedToQueuePair(const Endpoint& endpoint) {
    const auto& options = endpoint.options;
    const auto pair =
        queryQueuePair(options.type == IBV_QPT_UD ? endpoint.controlPair() : endpoint.dataPair(0));
    const auto type = endpoint.dataPair(0)->qp_type;
    std::map<std::string, std::string> granted{{"qp", type == IBV_QPT_RC   ? "rc"
                                                      : type == IBV_QPT_UC ? "uc"
                                                                           : "ud"},
                                               {"connect", endpoint.connections.empty() ? "manual" : "cm"},
                                               {"device", endpoint.context->device->name},
                                               {"port", std::to_string(endpoint.port)},
                                               {"mtu", std::to_string(128U << pair.path_mtu)},
                                               {"relaxed-ordering", endpoint.relaxed ? "on" : "off"},
                                               {"inline", std::to_string(endpoint.inlineLimit)},
                                               {"qps", std::to_string(endpoint.pairs.size() - 1)},
                                               {"srq", endpoint.sharedQueue ? "on" : "off"},
                                               {"immediate", options.numbered ? "on" : "off"},
                                               {"arrival", howWritesAreNoticed(endpoint)},
                                               {"memory-node", endpoint.buffer.numaNode()}};
    // On RoCE, mlx5 keeps the service level in a field that a query does not read.
    if (ibv_port_attr port{}; verbs().queryPort(endpoint.context, endpoint.port, &port) == 0 &&
                              port.link_layer != IBV_LINK_LAYER_ETHERNET)
        granted["sl"] = std::to_string(pair.ah_attr.sl);
    if (pair.ah_attr.is_global != 0) {
        granted["gid-index"] = std::to_string(pair.ah_attr.grh.sgid_index);
        granted["tclass"] = std::to_string(pair.ah_attr.grh.traffic_class);
    }
    if (type == IBV_QPT_RC) {
        granted["qp-timeout"] = std::to_string(pair.timeout);
        granted["retries"] = std::to_string(pair.retry_cnt);
    }
    if (options.operation == Operation::Read) granted["reads"] = std::to_string(pair.max_rd_atomic);
    if (__be16 key = 0; verbs().ibv_query_pkey(endpoint.context, endpoint.port, pair.pkey_index, &key) == 0)
        granted["pkey"] = fmt::format("{:#06x}", ntohs(key));
    return granted;
}

} // namespace

void measureVerbs(const Measure& task, Channel& channel) {
    if (!verbs().loaded()) throw Error(FailureKind::Unavailable, describe(RdmaSupport::NoLibrary));
    const VerbsOptions options(task.step, task.step.ends.at(task.end));
    const Clock clock;
    const auto connection =
        (options.settings[key::connect] == "cm" ? connectThroughCm : connectByHand)(task, options, channel);
    auto& endpoint = *connection.endpoint;
    endpoint.postFirstReceives();
    Control control(endpoint, clock, task.end == 0 ? options.settings[key::timeout] : endless);

    const auto run = [&](auto&& loop) {
        VerbsExchange exchange(control, loop);
        takePart(task, task.end == 0, exchange, clock, channel, grantedToQueuePair(endpoint));
    };
    if (options.metric == Metric::Latency)
        run(LatencyLoop(endpoint, control, clock, task.step.definition));
    else
        run(StreamLoop(endpoint, control, clock));
    // The peer may still be waiting for an acknowledgement from these queue pairs.
    channel.receive();
}

} // namespace rdmascope
