#include "core/engine/paths.h"

#include "core/model/text.h"
#include "core/model/values.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

std::string portOf(const Outlet& outlet) {
    return portName(outlet.device->name, outlet.port->number);
}

template <class Describe>
std::string listOf(const Outlets& outlets, Describe describeOne) {
    std::vector<std::string> texts;
    for (const auto& outlet : outlets)
        if (auto text = describeOne(outlet); std::ranges::count(texts, text) == 0)
            texts.push_back(std::move(text));
    return texts.empty() ? "none" : join(texts, "; ");
}

std::string listPorts(const Outlets& outlets) {
    return listOf(outlets, [](const Outlet& outlet) { return describe(*outlet.device, *outlet.port); });
}

std::string listGids(const Outlets& outlets) {
    return listOf(outlets, [](const Outlet& outlet) {
        return fmt::format("{} on {}", outlet.gid ? describe(*outlet.gid) : "no GID", portOf(outlet));
    });
}

std::string listInterfaces(const Outlets& outlets) {
    return listOf(outlets, [](const Outlet& outlet) { return describe(*outlet.interface); });
}

template <class Wanted>
Outlets keeping(Outlets outlets, Wanted wanted) {
    std::erase_if(outlets, [&](const Outlet& outlet) { return !wanted(outlet); });
    return outlets;
}

std::string subnetOf(const std::string& address, int prefix) {
    const auto subnet = Subnet::around(address, prefix);
    return subnet ? subnet->text() : "";
}

bool isRoce(const Gid* gid) {
    return gid && (gid->type == GidType::RoceV1 || gid->type == GidType::RoceV2);
}

// On RoCE the GID is the address. On InfiniBand and iWARP the address is that of the port's interface, or of
// a partition or VLAN on it.
Outlet outletAt(const Inventory& node, const Device& device, const Port& port, const Gid* gid,
                const std::string& netdev) {
    Outlet outlet{&node, &device, &port, gid, node.interface(netdev), isRoce(gid) ? gid->address : ""};
    if (outlet.interface)
        for (const auto& [address, prefix] : outlet.interface->addresses) {
            if (outlet.address.empty()) outlet.address = address;
            if (outlet.address == address) outlet.subnet = subnetOf(address, prefix);
        }
    if (gid && gid->type == GidType::InfiniBand) outlet.subnet = subnetOf(gid->address, 64);
    return outlet;
}

Outlets everyRdmaOutlet(const Inventory& node) {
    Outlets outlets;
    const auto add = [&](const Device& device, const Port& port, const Gid* gid) {
        outlets.push_back(outletAt(node, device, port, gid, isRoce(gid) ? gid->netdev : port.netdev));
        if (isRoce(gid) || port.netdev.empty()) return;
        for (const auto& child : node.interfaces)
            if (child.parent == port.netdev) outlets.push_back(outletAt(node, device, port, gid, child.name));
    };
    for (const auto& device : node.devices)
        for (const auto& port : device.ports) {
            if (port.gids.empty()) add(device, port, nullptr);
            for (const auto& gid : port.gids) add(device, port, &gid);
        }
    return outlets;
}

bool fitsGidChoice(const Outlet& outlet, const GidChoice& choice) {
    if (const auto* index = std::get_if<GidIndex>(&choice))
        return outlet.gid && outlet.gid->index == index->index;
    if (const auto* subnet = std::get_if<Subnet>(&choice))
        return subnet->holds(outlet.address) || (outlet.gid && subnet->holds(outlet.gid->address));
    const auto vlan = isRoce(outlet.gid) ? outlet.gid->vlan
                      : outlet.interface ? outlet.interface->vlan
                                         : std::nullopt;
    return vlan.value_or(0) == std::get<Vlan>(choice).id;
}

Outlets onChosenPort(const Inventory& node, const Settings& settings) {
    if (node.rdma != RdmaSupport::Present)
        refuse(FailureKind::Unavailable, node.node, describe(node.rdma),
               "TCP and MPI tests still work: try --test tcp.lat,tcp.bw.");
    const auto all = everyRdmaOutlet(node);
    const auto device = settings.text("device");
    const auto port = settings.integer("port");
    auto chosen = keeping(all, [&](const Outlet& outlet) {
        return (device.empty() || device == outlet.device->name || device == portOf(outlet)) &&
               port.value_or(outlet.port->number) == outlet.port->number;
    });
    if (chosen.empty())
        refuse(FailureKind::Unavailable, node.node,
               fmt::format("There is no RDMA port {}{}. Its ports are: {}.", device,
                           port ? fmt::format(":{}", *port) : "", listPorts(all)),
               "Choose one with --device and --port.");
    return chosen;
}

Outlets onlyActive(const Outlets& chosen) {
    const auto isActive = [](const Outlet& outlet) { return outlet.port->active(); };
    auto active = keeping(chosen, isActive);
    if (const auto& first = chosen.front(); active.empty())
        refuse(FailureKind::PortDown, first.node->node,
               fmt::format("Port {} is {} ({}). Active ports: {}.", portOf(first),
                           lowerCase(first.port->state), first.port->physicalState,
                           listPorts(keeping(everyRdmaOutlet(*first.node), isActive))),
               first.port->state == "Init"
                   ? "Start a subnet manager, or choose another port."
                   : "Check its cable, switch port and interface, or choose another port.");
    return active;
}

// All of them are named, since each alone may match while together they do not.
std::string describePathChoices(const Settings& settings) {
    std::vector<std::string> choices;
    for (const auto* name : {"iface", "gid", "device", "port"})
        if (settings.has(name)) choices.push_back(fmt::format("--{} {}", name, settings.text(name)));
    return choices.empty() ? "the default path" : join(choices, " together with ");
}

bool couldTalk(const Outlet& from, const Outlet& to) {
    if (!from.port || !to.port) {
        // One address on two hosts is a bridge of each one's own, such as docker0.
        return isIpv4(from.address) == isIpv4(to.address) &&
               isLinkLocal(from.address) == isLinkLocal(to.address) &&
               (from.address != to.address || sameHost(*from.node, *to.node));
    }
    if (from.port->linkLayer != to.port->linkLayer || from.device->iwarp != to.device->iwarp) return false;
    if (from.port->linkLayer == LinkLayer::InfiniBand || from.device->iwarp) return true;
    return from.gid && to.gid && from.gid->type == to.gid->type && isIpv4(from.address) == isIpv4(to.address);
}

double realRate(const Outlet& outlet) {
    if (outlet.port) return outlet.device->software ? 0 : outlet.port->rate.value_or(Rate{}).bytesPerSecond;
    return outlet.interface->software ? 0 : outlet.interface->rate.value_or(Rate{}).bytesPerSecond;
}

std::string pciPlace(const Outlet& outlet) {
    return outlet.device && !outlet.device->attachment.pci.empty()
               ? outlet.device->attachment.pci.back().address
               : "";
}

// Compared in order. Link-local addresses share a subnet whether or not they share a wire, so they come last.
auto likelihood(const Outlet& from, const Outlet& to) {
    const bool infiniband = from.port && from.port->linkLayer == LinkLayer::InfiniBand;
    const auto vlanOf = [](const Outlet& outlet) {
        return outlet.interface ? outlet.interface->vlan : std::nullopt;
    };
    const auto partitionAt = [](const Outlet& outlet) {
        return outlet.interface ? partitionOf(outlet.interface->pkey.value_or(0)) : 0;
    };
    const auto nameOfOutlet = [](const Outlet& outlet) {
        return outlet.device ? portOf(outlet) : outlet.interface->name;
    };
    return std::tuple(infiniband || !(isLinkLocal(from.address) || isLinkLocal(to.address)),
                      !from.subnet.empty() && from.subnet == to.subnet,
                      vlanOf(from) == vlanOf(to) && partitionAt(from) == partitionAt(to),
                      std::min(realRate(from), realRate(to)), infiniband, partitionAt(from) == 0,
                      from.gid && from.gid->type == GidType::RoceV2, isIpv4(from.address), !vlanOf(from),
                      pciPlace(from) == pciPlace(to), nameOfOutlet(from) == nameOfOutlet(to));
}

} // namespace

void refuse(FailureKind kind, const std::string& node, std::string cause, std::string nextStep) {
    throw Error(
        Failure{.kind = kind, .node = node, .cause = std::move(cause), .nextStep = std::move(nextStep)});
}

bool sameHost(const Inventory& one, const Inventory& other) {
    return one.bootId == other.bootId && one.hostname == other.hostname;
}

bool choosesPath(const Settings& settings) {
    return settings.has("device") || settings.has("port") || settings.has("gid") || settings.has("iface");
}

Outlets rdmaOutlets(const Inventory& node, const Settings& settings) {
    auto chosen = onChosenPort(node, settings);
    if (const auto name = settings.text("iface"); !name.empty()) {
        const auto onInterface = keeping(
            chosen, [&](const Outlet& outlet) { return outlet.interface && outlet.interface->name == name; });
        if (onInterface.empty())
            refuse(FailureKind::Unavailable, node.node,
                   fmt::format("No chosen RDMA port is on {}. The ports are: {}.", name, listPorts(chosen)),
                   "Choose another --iface.");
        chosen = onInterface;
    }
    if (!settings.has("gid")) return onlyActive(chosen);

    const auto choice = valueOrThrow(parseGidChoice(settings.text("gid")));
    const auto fitting = keeping(chosen, [&](const Outlet& outlet) { return fitsGidChoice(outlet, choice); });
    if (fitting.empty())
        refuse(FailureKind::GidMismatch, node.node,
               fmt::format("No GID matches {}{}. Its GIDs are: {}.", settings.text("gid"),
                           settings.has("iface") ? " on " + settings.text("iface") : "",
                           listGids(onlyActive(chosen))),
               "Choose a subnet or VLAN that every node has, since indexes differ between nodes.");
    return onlyActive(fitting);
}

Outlets ipOutlets(const Inventory& node, const Settings& settings, bool loopback) {
    Outlets all;
    for (const auto& interface : node.interfaces)
        for (const auto& [address, prefix] : interface.addresses)
            all.push_back({.node = &node,
                           .interface = &interface,
                           .address = address,
                           .subnet = subnetOf(address, prefix)});
    const auto name = settings.text("iface");
    const auto choice = settings.has("gid")
                            ? std::optional(valueOrThrow(parseGidChoice(settings.text("gid"))))
                            : std::nullopt;
    const bool byPort = settings.has("device") || settings.has("port") ||
                        (choice && std::holds_alternative<GidIndex>(*choice));
    const auto ports = byPort ? rdmaOutlets(node, settings) : Outlets{};
    auto chosen = keeping(all, [&](const Outlet& outlet) {
        if (byPort)
            return std::ranges::any_of(ports, [&](const Outlet& port) {
                return port.interface == outlet.interface && port.address == outlet.address;
            });
        return (name.empty() ? outlet.interface->loopback == loopback : name == outlet.interface->name) &&
               (!choice || fitsGidChoice(outlet, *choice));
    });
    const auto isUp = [](const Outlet& outlet) { return outlet.interface->up; };
    const auto* named = node.interface(name);
    if (named ? !named->up : !chosen.empty() && std::ranges::none_of(chosen, isUp))
        refuse(
            FailureKind::PortDown, node.node,
            fmt::format("Interface {} is down. Those that are up: {}.",
                        (named ? named : chosen.front().interface)->name, listInterfaces(keeping(all, isUp))),
            "Check its cable and switch port, or choose another --iface.");
    if (chosen.empty())
        refuse(FailureKind::Unavailable, node.node,
               fmt::format("No interface with an IP address matches {}. Its interfaces are: {}.",
                           describePathChoices(settings), listInterfaces(all)),
               choice && !name.empty() ? "Choose an --iface and a --gid that agree, or only one of them."
                                       : "Choose one with --iface.");
    return keeping(std::move(chosen), isUp);
}

std::vector<OutletPair> matchOutlets(const Outlets& from, const Outlets& to) {
    std::vector<std::pair<decltype(likelihood(from[0], to[0])), OutletPair>> ranked;
    for (const auto& one : from)
        for (const auto& other : to)
            if (couldTalk(one, other)) ranked.push_back({likelihood(one, other), {&one, &other}});
    std::ranges::stable_sort(ranked,
                             [](const auto& one, const auto& other) { return one.first > other.first; });
    std::vector<OutletPair> pairs(ranked.size());
    std::ranges::transform(ranked, pairs.begin(), [](const auto& entry) { return entry.second; });
    return pairs;
}

Failure mismatchOf(const Outlet& from, const Outlet& to) {
    const auto& peer = from.node->node;
    if (!from.port)
        return {FailureKind::Unreachable, to.node->node,
                fmt::format("Its address {} cannot talk to {}'s {}.", to.address, peer, from.address),
                "Choose another --iface."};
    if (from.port->linkLayer != to.port->linkLayer || from.device->iwarp != to.device->iwarp)
        return {FailureKind::Unreachable, to.node->node,
                fmt::format("Port {} ({}) and {}'s {} ({}) are on different kinds of fabric.", portOf(to),
                            nameOf(to.port->linkLayer), peer, portOf(from), nameOf(from.port->linkLayer)),
                "Choose ports on one fabric."};
    return {FailureKind::GidMismatch, to.node->node,
            fmt::format("Its GID, {}, cannot talk to {}'s, {}.", listGids({to}), peer, listGids({from})),
            "Choose a subnet or VLAN with --gid, so that each node finds its own index."};
}

void takeOutlet(End& end, const Outlet& outlet, const Outlet& peer, const Settings& settings, bool rdma) {
    end.iface = outlet.interface ? outlet.interface->name : "";
    end.address = outlet.address;
    const auto why =
        outlet.subnet.empty() || outlet.subnet != peer.subnet
            ? fmt::format("the best match for {}, although they share no subnet", peer.node->node)
            : fmt::format("shares {} with {}", outlet.subnet, peer.node->node);
    if (!rdma) {
        if (!settings.has("iface")) end.reasons["iface"] = why;
        return;
    }
    end.device = outlet.device->name;
    end.port = outlet.port->number;
    if (!settings.has("device"))
        end.reasons["device"] = "the fastest of the active ports that best match the peer's subnet";
    // Within one InfiniBand subnet LIDs do, and a global header would only add 40 bytes.
    const bool global = outlet.port->linkLayer == LinkLayer::Ethernet || outlet.port->needsGrh ||
                        peer.port->needsGrh || settings.has("gid") ||
                        settings.integer("tclass").value_or(0) != 0;
    if (!global || !outlet.gid) return;
    end.gid = *outlet.gid;
    if (!parseInteger(settings.text("gid"))) end.reasons["gid"] = why;
}

} // namespace rdmascope
