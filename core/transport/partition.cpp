#include "core/transport/partition.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

// Every port is a member, and at most one of them a limited one.
bool carriesAll(int partition, const std::vector<const Port*>& ports) {
    int limited = 0;
    for (const auto* port : ports) {
        const auto holds = [&](int key) {
            return std::ranges::any_of(port->pkeys, [&](const auto& entry) { return entry.second == key; });
        };
        if (holds(partition | fullMemberBit)) continue;
        if (!holds(partition) || ++limited > 1) return false;
    }
    return true;
}

[[noreturn]] void refusePartitions(const Step& step, const std::vector<const Port*>& ports,
                                   const std::string& what) {
    constexpr std::size_t mostListed = 4;
    std::vector<std::string> tables;
    for (std::size_t i = 0; i < std::min(ports.size(), mostListed); ++i)
        tables.push_back(fmt::format("{} has {}", step.ends[i].node, describePkeys(*ports[i])));
    refuse(
        FailureKind::Unavailable, "",
        fmt::format("{}: {}. Keys below 0x8000 are those of limited members, and two of those cannot talk.",
                    what, join(tables, "; ")),
        "Have the subnet manager put them into one partition, at least one as a full member.");
}

std::optional<int> pkeyIndexOn(const Port& port, int pkey) {
    for (const int wanted : {pkey | fullMemberBit, partitionOf(pkey)})
        for (const auto& [index, key] : port.pkeys)
            if (key == wanted) return index;
    return std::nullopt;
}

void chooseKey(Step& step, const NodeViews& nodes, const std::vector<const Port*>& ports) {
    if (const auto chosen = step.settings[key::pkey]) {
        if (!carriesAll(partitionOf(*chosen), ports))
            refusePartitions(step, ports, fmt::format("The ports cannot talk in partition {:#06x}", *chosen));
        return;
    }
    const auto take = [&](int key, const char* reason) {
        valueOrThrow(step.settings.set(key::pkey, std::to_string(key | fullMemberBit)));
        step.ends.front().explain(key::pkey, reason);
    };
    if (const auto* interface = nodes[0]->interface(step.ends[0].iface); interface && interface->pkey)
        return take(*interface->pkey, "that of the chosen interface");

    const auto& keys = ports.front()->pkeys;
    const auto startsWith = [&](int key) {
        return std::ranges::all_of(ports, [&](const Port* port) {
            return port->pkeys.contains(0) && partitionOf(port->pkeys.at(0)) == partitionOf(key);
        });
    };
    for (const auto& [index, key] : keys) {
        if (!carriesAll(partitionOf(key), ports)) continue;
        if (!startsWith(key)) take(key, "the first partition in which the ports can talk");
        return;
    }
    refusePartitions(step, ports, "The ports share no partition in which they can talk");
}

} // namespace

void choosePartition(Step& step, const NodeViews& nodes) {
    std::vector<const Port*> ports;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        ports.push_back(nodes[i]->port(step.ends[i].portId()));
        if (ports[i]->linkLayer != LinkLayer::InfiniBand || ports[i]->pkeys.empty()) return;
    }
    chooseKey(step, nodes, ports);
    if (const auto pkey = step.settings[key::pkey])
        for (std::size_t i = 0; i < ports.size(); ++i) step.ends[i].pkeyIndex = pkeyIndexOn(*ports[i], *pkey);
}

} // namespace rdmascope
