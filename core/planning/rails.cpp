#include "core/planning/rails.h"

#include "core/base/text.h"
#include "core/transport/candidates.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

struct RailPort {
    Candidates addresses; // at least one
    bool wanted = false;  // it is active, and fits the other settings

    const Candidate& first() const { return addresses.front(); }
};

using RailPorts = std::vector<RailPort>;

std::set<PortId> wantedPortsOf(const Inventory& node, const Settings& settings) {
    std::set<PortId> wanted;
    try {
        for (const auto& candidate : rdmaCandidates(node, settings)) wanted.insert(candidate.portId());
    } catch (const Error&) {
        // Each of its series is refused with that reason.
    }
    return wanted;
}

// A virtual function shares the cable of a device that is measured already.
RailPorts railPortsOf(const Inventory& node, const Settings& settings) {
    const auto wanted = wantedPortsOf(node, settings);
    RailPorts ports;
    for (const auto& candidate : everyRdmaCandidate(node)) {
        if (ports.empty() || ports.back().first().port != candidate.port)
            ports.push_back({.wanted = wanted.contains(candidate.portId())});
        ports.back().addresses.push_back(candidate);
    }
    const auto dropUnlessAll = [&](auto isUnfit) {
        if (!std::ranges::all_of(ports, isUnfit)) std::erase_if(ports, isUnfit);
    };
    dropUnlessAll([](const RailPort& port) { return !port.first().port->canBeOpened(); });
    dropUnlessAll([](const RailPort& port) { return port.first().device->virtualFunction; });
    std::erase_if(ports, [&](const RailPort& port) { return node.managesNvSwitches(*port.first().device); });
    return ports;
}

// Members are compared in order, and more is better.
struct Likeness {
    bool sameNetwork;
    bool samePciAddress;
    bool sameName;
    bool bothWanted; // which settles only between ports that have nothing else in common

    auto operator<=>(const Likeness&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

Likeness likenessOf(const RailPort& one, const RailPort& other) {
    const auto &ours = one.first(), &theirs = other.first();
    const auto &ourPci = ours.device->attachment.pci, &theirPci = theirs.device->attachment.pci;
    const bool sameFunction =
        !ourPci.empty() && !theirPci.empty() && ourPci.back().address == theirPci.back().address;
    return {.sameNetwork = std::ranges::find_first_of(one.addresses, other.addresses, shareANetwork) !=
                           one.addresses.end(),
            .samePciAddress = sameFunction && ours.port->number == theirs.port->number,
            .sameName = ours.portId() == theirs.portId(),
            .bothWanted = one.wanted && other.wanted};
}

// Each port joins the rail whose first port is most like it, or starts one.
void addToRails(std::vector<RailPorts>& rails, RailPorts ports) {
    struct Match {
        Likeness likeness;
        std::size_t rail;
        std::size_t port;
    };
    std::vector<Match> matches;
    for (std::size_t rail = 0; rail < rails.size(); ++rail)
        for (std::size_t port = 0; port < ports.size(); ++port)
            if (const auto& first = rails[rail].front();
                first.first().fabric() == ports[port].first().fabric())
                matches.push_back({likenessOf(first, ports[port]), rail, port});
    std::ranges::stable_sort(matches, std::greater(), &Match::likeness);

    std::set<std::size_t> takenRails, takenPorts;
    for (const auto& match : matches) {
        if (takenRails.contains(match.rail) || takenPorts.contains(match.port)) continue;
        takenRails.insert(match.rail);
        takenPorts.insert(match.port);
        rails[match.rail].push_back(std::move(ports[match.port]));
    }
    for (std::size_t port = 0; port < ports.size(); ++port)
        if (!takenPorts.contains(port)) rails.push_back({std::move(ports[port])});
}

Failure lackingFailure(const Inventory& node, const Candidate& first) {
    if (node.rdma != RdmaSupport::Present) return {FailureKind::Unavailable, node.node, describe(node.rdma)};
    return {FailureKind::Unavailable, node.node,
            fmt::format("It has no port for the rail of {} on {}.", first.portId().text(), first.node->node),
            "See whether lspci and dmesg there show the card."};
}

Rail railOf(const RailPorts& ports, const Variant& variant, const std::vector<Inventory>& nodes) {
    const auto& first = ports.front().first();
    Rail rail{variant};
    valueOrThrow(rail.variant.settings.set(key::device, first.portId().text()));
    for (const auto& node : nodes) rail.lacking[node.node] = lackingFailure(node, first);
    for (const auto& port : ports) {
        const auto& node = port.first().node->node;
        rail.lacking.erase(node);
        if (&port != &ports.front())
            valueOrThrow(rail.variant.perNode[node].set(key::device, port.first().portId().text()));
    }
    return rail;
}

} // namespace

std::vector<Rail> railsOf(const Variant& variant, const std::vector<Inventory>& nodes) {
    std::vector<RailPorts> groups;
    for (const auto& node : nodes) addToRails(groups, railPortsOf(node, variant.settingsOf(node.node)));

    std::vector<Rail> rails;
    std::map<std::string, int> uses; // names shift on a node that has lost a card
    for (const auto& ports : groups) {
        if (std::ranges::none_of(ports, &RailPort::wanted)) continue;
        auto& rail = rails.emplace_back(railOf(ports, variant, nodes)).variant;
        const auto name = rail.settings[key::device];
        const int use = ++uses[name];
        rail.label["device"] = use == 1 ? name : fmt::format("{} ({})", name, use);
    }
    return rails;
}

} // namespace rdmascope
