#include "core/analysis/traffic.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct TrafficCounter {
    std::string_view name;
    double bytes; // for each count
};

constexpr std::array<TrafficCounter, 4> byteCounters{
    {{"port_xmit_data", 4}, {"port_rcv_data", 4}, {"tx_bytes", 1}, {"rx_bytes", 1}}};
constexpr std::array<std::string_view, 4> packetCounters{"sent_pkts", "rcvd_pkts", "port_xmit_packets",
                                                         "port_rcv_packets"};

struct Demand {
    double bytes = 0;
    double packets = 0;
};

// The least that the timed messages put on a wire. A stream may pack many into a packet; a ping-pong cannot.
Demand demandOf(const Series& series) {
    constexpr double leastHeader = 26, largestPacket = 4096;
    const bool latency = series.step.isLatency();
    Demand demand;
    for (const auto& point : series.points) {
        const auto messages = static_cast<double>(point.samples);
        const auto size = static_cast<double>(point.bytes.count);
        demand.bytes += messages * (size + (latency ? leastHeader : 0));
        demand.packets += messages * std::max(size / largestPacket, 1.0);
    }
    return demand;
}

Flow flowOf(std::string name, const Counters::mapped_type& values, const Demand& demand) {
    double bytes = 0, packets = 0;
    for (const auto& [counter, change] : values) {
        if (const auto* known = std::ranges::find(byteCounters, counter, &TrafficCounter::name);
            known != byteCounters.end())
            bytes += known->bytes * static_cast<double>(change);
        if (std::ranges::count(packetCounters, counter) != 0) packets += static_cast<double>(change);
    }
    const double share = bytes > 0 ? bytes / demand.bytes : packets / demand.packets;
    return {std::move(name), share};
}

void takeVlansFromParents(std::vector<Flow>& flows, const Inventory& node) {
    for (const auto& flow : flows) {
        const auto* interface = node.interface(flow.name);
        if (!interface || interface->parent.empty()) continue;
        if (const auto parent = std::ranges::find(flows, interface->parent, &Flow::name);
            parent != flows.end())
            parent->share -= flow.share;
    }
}

void keepRealShares(std::vector<Flow>& flows) {
    std::ranges::sort(flows, std::greater{}, &Flow::share);
    std::erase_if(flows, [](const Flow& flow) { return flow.share < 0.1; });
}

} // namespace

Traffic trafficOf(const SeriesView& view, const Side& side) {
    Traffic traffic;
    const auto demand = demandOf(view.series);
    if (demand.bytes == 0) return traffic;
    for (const auto& [source, values] : side.facts->counters)
        (source.starts_with("rdma/") ? traffic.ports : traffic.interfaces)
            .push_back(flowOf(source.substr(source.find('/') + 1), values, demand));
    if (side.node) takeVlansFromParents(traffic.interfaces, *side.node);
    keepRealShares(traffic.ports);
    keepRealShares(traffic.interfaces);
    return traffic;
}

} // namespace rdmascope
