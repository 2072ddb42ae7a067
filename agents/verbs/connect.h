// Opening the device and connecting an end's queue pairs, by hand or through librdmacm.
#pragma once

#include "agents/measure/channel.h"
#include "agents/verbs/endpoint.h"

namespace rdmascope {

struct Route {
    ibv_ah_attr address{};
    ibv_mtu mtu = IBV_MTU_256;
    std::uint16_t pkeyIndex = 0;
};

// Members are destroyed in reverse, so the endpoint goes before its device.
struct Connection {
    Owned<ibv_context> device;
    Owned<rdma_event_channel> cmEvents;
    Owned<rdma_cm_id> cmDevice;
    std::unique_ptr<Endpoint> endpoint;
    std::optional<Route> route; // as the queue pairs were given it; iWARP has none
};

Connection connectManually(const Measure& task, const VerbsOptions& options, Channel& channel);
Connection connectThroughCm(const Measure& task, const VerbsOptions& options, Channel& channel);

// Brings a queue pair from reset to ready, towards the peer's of the same index.
void activate(Endpoint& endpoint, std::size_t index, const Route& route, const Measure& task);

} // namespace rdmascope
