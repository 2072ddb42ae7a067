#include "core/analysis/traffic.h"

#include "core/model/counternames.h"

#include <algorithm>

namespace rdmascope {
namespace {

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

double shareOf(const CounterValues& values, const Demand& demand) {
    const double bytes = bytesCounted(values);
    double packets = 0;
    for (const auto& [counter, change] : values)
        if (countsPackets(counter)) packets += static_cast<double>(change);
    return bytes > 0 ? bytes / demand.bytes : packets / demand.packets;
}

// A bond counts what its members do.
void dropBondMembers(std::vector<Flow<std::string>>& flows, const Inventory& node) {
    for (const auto& bond : node.interfaces)
        for (const auto& member : bond.members)
            std::erase_if(flows, [&](const Flow<std::string>& flow) { return flow.nic == member; });
}

void takeVlansFromParents(std::vector<Flow<std::string>>& flows, const Inventory& node) {
    for (const auto& flow : flows) {
        const auto* interface = node.interface(flow.nic);
        if (!interface || interface->parent.empty()) continue;
        if (const auto parent = std::ranges::find(flows, interface->parent, &Flow<std::string>::nic);
            parent != flows.end())
            parent->share -= flow.share;
    }
}

template <class Nic>
void keepRealShares(std::vector<Flow<Nic>>& flows) {
    std::ranges::sort(flows, std::greater{}, &Flow<Nic>::share);
    std::erase_if(flows, [](const Flow<Nic>& flow) { return flow.share < 0.1; });
}

} // namespace

Traffic trafficOf(const SeriesView& view, const EndView& end) {
    Traffic traffic;
    const auto demand = demandOf(view.series);
    if (demand.bytes == 0) return traffic;
    const auto& counters = end.facts->counters;
    for (const auto& [port, values] : counters.ports)
        traffic.ports.push_back({port, shareOf(values, demand)});
    for (const auto& [name, values] : counters.interfaces)
        traffic.interfaces.push_back({name, shareOf(values, demand)});
    if (end.node) dropBondMembers(traffic.interfaces, *end.node);
    if (end.node) takeVlansFromParents(traffic.interfaces, *end.node);
    keepRealShares(traffic.ports);
    keepRealShares(traffic.interfaces);
    return traffic;
}

} // namespace rdmascope
