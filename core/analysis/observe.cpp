// The transport comes from the queue pair, the socket or the MPI library. Counters confirm the port and no
// more: on hardware RoCE bypasses the netdev's, and TCP over IPoIB moves the RDMA port's.
#include "core/analysis/traffic.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

// The library's word.
struct Claim {
    Transport transport = Transport::Unknown;
    std::string detail;
    std::vector<std::string> nics; // ports, devices or interfaces; empty where it names none
    bool assumed = false;          // the NIC is only the one that was asked for
};

bool startsWithAny(std::string_view word, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

// Of a UCX transport, a BTL, an MTL or a libfabric provider.
Transport transportOfComponent(std::string_view name) {
    if (startsWithAny(name, {"tcp", "sockets", "net"})) return Transport::Tcp;
    if (startsWithAny(name, {"vader", "sm", "shm", "sysv", "posix", "cma", "knem", "xpmem", "mm"}))
        return Transport::SharedMemory;
    if (name == "ud" ||
        startsWithAny(name, {"rc", "dc", "ud_", "srd", "openib", "uct", "verbs", "efa", "psm", "opx", "cxi"}))
        return Transport::Rdma;
    return Transport::Unknown;
}

// A library lists its means for every peer. Between hosts the network's count, and on one host the memory's.
Claim claimFromLanes(const std::string& layer, const std::string& lanes, bool oneHost) {
    using enum Transport;
    for (const auto wanted :
         oneHost ? std::array{SharedMemory, Rdma, Tcp} : std::array{Rdma, Tcp, SharedMemory}) {
        Claim claim;
        for (const auto& lane : split(lanes, " ,")) {
            const auto slash = lane.find('/');
            if (transportOfComponent(lane.substr(0, slash)) != wanted) continue;
            if (claim.transport == Unknown) claim = {wanted, layer + " " + lane.substr(0, slash)};
            if (slash != std::string::npos && wanted != SharedMemory)
                claim.nics.push_back(lane.substr(slash + 1));
        }
        if (claim.transport != Unknown) return claim;
    }
    return {.detail = layer};
}

// A domain is an interface, or a device with a suffix such as "-xrc".
Claim ofiClaim(const Side& side) {
    const auto provider = side.granted("provider");
    const auto domain = side.granted("domain");
    Claim claim{transportOfComponent(provider), provider.empty() ? "ofi" : "ofi " + provider};
    if (!side.node) return claim;
    const auto device = domain.substr(0, domain.find('-'));
    if (side.node->device(device)) return {Transport::Rdma, claim.detail, {device}};
    if (side.node->interface(domain)) return {Transport::Tcp, claim.detail, {domain}};
    return claim;
}

Claim mpiClaim(const SeriesView& view, const Side& side) {
    const bool oneHost = view.onOneHost();
    const auto osc = view.test->isOneSided() ? side.granted("osc") : "";
    const auto pml = side.granted("pml");
    // hcoll has transports of its own, and does not say when it takes a call.
    if (view.test->isCollective() && view.step.mpiPath == "auto" && side.node && side.node->mpi &&
        side.node->mpi->has("coll", "hcoll"))
        return {.detail = pml + " or hcoll"};
    if (osc == "sm") return {Transport::SharedMemory, "osc sm"};
    if (osc == "ucx" || (pml == "ucx" && osc != "rdma"))
        return claimFromLanes("ucx", side.granted("lanes"), oneHost);
    if (pml == "cm" && osc != "rdma") {
        const auto mtl = side.granted("mtl");
        if (mtl == "ofi") return ofiClaim(side);
        return {oneHost ? Transport::SharedMemory : transportOfComponent(mtl), join({pml, mtl}, " ")};
    }
    auto claim = claimFromLanes(osc == "rdma" ? "osc rdma" : pml, side.granted("btl"), oneHost);
    if (claim.transport == Transport::Tcp) claim.nics = split(side.granted("interfaces"));
    return claim;
}

// MPI's log speaks for the first rank. The other end has the same transport, on a NIC that it does not name.
Claim mpiClaimOfPeer(const ObservedPath& first, const End& end) {
    return {first.transport, first.detail, split(first.transport == Transport::Rdma ? end.device : end.iface),
            true};
}

Claim claimOf(const SeriesView& view, const Side& side) {
    if (side.facts->granted.empty() || !view.test) return {};
    if (view.is(Family::Mpi)) {
        auto own = mpiClaim(view, side);
        const auto& first = view.sides[0];
        return own.transport == Transport::Unknown && &side != &first ? mpiClaimOfPeer(first.path, *side.end)
                                                                      : own;
    }
    if (view.is(Family::Tcp)) return {Transport::Tcp, "TCP", split(side.granted("netdev"))};
    auto type = side.granted("qp");
    std::ranges::transform(type, type.begin(),
                           [](char letter) { return static_cast<char>(std::toupper(letter)); });
    const auto device = side.granted("device");
    const auto port = side.granted("port");
    return {Transport::Rdma, type, split(port.empty() ? device : device + ":" + port)};
}

std::string deviceOfPort(const std::string& port) {
    return port.substr(0, port.find(':'));
}

// Where MPI says nothing. A port that only carries its own IPoIB interface's bytes is not doing RDMA.
Transport transportByCounters(const Traffic& traffic, const Side& side) {
    const bool onInterface = !traffic.interfaces.empty() && traffic.interfaces[0].share >= 0.5;
    const auto* interface =
        onInterface && side.node ? side.node->interface(traffic.interfaces[0].name) : nullptr;
    if (!traffic.ports.empty() && traffic.ports[0].share >= 0.5 && !(interface && interface->infiniband))
        return Transport::Rdma;
    return onInterface ? Transport::Tcp : Transport::Unknown;
}

// Those that the library names, if they moved; else those that moved enough to have carried it all.
void addCarriers(ObservedPath& path, const Claim& claim, std::vector<Flow> flows) {
    const auto unnamed = [&](const Flow& flow) {
        return std::ranges::count(claim.nics, flow.name) == 0 &&
               std::ranges::count(claim.nics, deviceOfPort(flow.name)) == 0;
    };
    const bool named = !std::ranges::all_of(flows, unnamed);
    if (named) std::erase_if(flows, unnamed);
    double total = 0;
    for (const auto& flow : flows) total += flow.share;
    if (total < 0.5) return;
    for (const auto& flow : flows)
        if (flow.share >= 0.15 * flows[0].share) path.carriers.push_back(flow.name);
    path.confirmed = claim.transport != Transport::Unknown && (named || claim.nics.empty());
}

// Only a software device sends through its netdev, whose counters then show the VLAN.
std::string netdevUnder(const Side& side, const std::string& deviceName, const Traffic& traffic) {
    const auto* device = side.node ? side.node->device(deviceName) : nullptr;
    if (!device || !device->software || device->ports.empty()) return {};
    for (const auto& flow : traffic.interfaces)
        if (std::ranges::count(device->ports[0].gids, flow.name, &Gid::netdev) != 0) return flow.name;
    return {};
}

} // namespace

ObservedPath observe(const SeriesView& view, const Side& side) {
    const auto claim = claimOf(view, side);
    const auto traffic = trafficOf(view, side);
    ObservedPath path{.transport = claim.transport, .detail = claim.detail};
    if (path.transport == Transport::Unknown && view.is(Family::Mpi) && !view.onOneHost())
        path.transport = transportByCounters(traffic, side);
    const auto firstNamed = claim.nics.empty() ? "" : claim.nics[0];

    if (path.transport == Transport::Rdma) {
        addCarriers(path, claim, traffic.ports);
        // A queue pair cannot send through another port than its own, whatever else is busy.
        if (!path.confirmed && !claim.assumed && !firstNamed.empty()) path.carriers.clear();
        path.device = deviceOfPort(path.carriers.empty() ? firstNamed : path.carriers[0]);
        path.netdev =
            view.is(Family::Verbs) ? side.granted("netdev") : netdevUnder(side, path.device, traffic);
    } else if (path.transport == Transport::Tcp) {
        // A socket can: the routing table chooses the way out, not the address.
        addCarriers(path, claim, traffic.interfaces);
        if (view.onOneHost() && !path.carriers.empty()) path.confirmed = true;
        path.netdev = path.carriers.empty() ? firstNamed : path.carriers[0];
        std::ranges::sort(path.carriers); // which stripe carried the most is chance
    } else if (path.transport == Transport::SharedMemory) {
        path.confirmed = side.facts->countersRead && !view.series.points.empty() &&
                         transportByCounters(traffic, side) == Transport::Unknown;
    }
    return path;
}

} // namespace rdmascope
