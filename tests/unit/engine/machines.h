// Inventories of hardware that the lab lacks, written for the purpose.
#pragma once

#include "core/base/text.h"
#include "core/planning/resolve.h"
#include "core/transport/transport.h"

#include <fmt/format.h>

namespace rdmascope {

// Two packages of two cores with two threads each. The NICs are on NUMA node 1.
inline Inventory server(int number) {
    Inventory node{.node = fmt::format("n{}", number),
                   .hostname = fmt::format("n{}.site", number),
                   .bootId = std::to_string(number)};
    for (int id = 0; id < 8; ++id)
        node.cpus.push_back({.id = id, .package = id / 4, .core = id % 4 / 2, .numa = id / 4});
    node.numaNodes = {{0}, {1}};
    node.interfaces = {{.name = "lo", .up = true, .loopback = true, .addresses = {{"127.0.0.1", 8}}},
                       {.name = "docker0", .up = true, .software = true, .addresses = {{"172.17.0.1", 16}}},
                       {.name = "eno1",
                        .up = true,
                        .rate = Rate::fromGigabits(1),
                        .addresses = {{fmt::format("192.168.0.{}", number), 24}}}};
    node.rdma = RdmaSupport::NoDevice;
    node.referencePrograms = {{"ib_send_lat", "/usr/bin/ib_send_lat"}};
    node.mpi = {.version = "4.1.6",
                .mpirun = "/opt/ompi/bin/mpirun",
                .components = {{"pml", {"ob1", "ucx", "cm"}},
                               {"btl", {"self", "tcp", "vader", "openib"}},
                               {"osc", {"ucx", "pt2pt"}}}};
    return node;
}

inline Port& addPort(Inventory& node, const std::string& name, LinkLayer layer) {
    node.rdma = RdmaSupport::Present;
    auto& device = node.devices.emplace_back(Device{.name = name, .attachment = {.numa = 1}});
    return device.ports.emplace_back(
        Port{.state = "Active", .linkLayer = layer, .rate = Rate::fromGigabits(100), .mtu = 4096});
}

// As mlx5 fills its table: each address as RoCE v1 and then v2, from `firstIndex` on.
inline void addRoce(Inventory& node, const std::string& name, int rail, int firstIndex = 0) {
    auto& port = addPort(node, name, LinkLayer::Ethernet);
    port.netdev = "eth-" + name;
    const auto add = [&](const std::string& netdev, const std::vector<IpAddress>& addresses,
                         std::optional<int> vlan) {
        node.interfaces.push_back({.name = netdev,
                                   .up = true,
                                   .rate = port.rate,
                                   .vlan = vlan,
                                   .addresses = addresses,
                                   .attachment = {.numa = 1}});
        for (auto address = addresses.rbegin(); address != addresses.rend(); ++address)
            for (const auto type : {GidType::RoceV1, GidType::RoceV2})
                port.gids.push_back({firstIndex++, type, address->address, netdev, vlan});
    };
    add(port.netdev,
        {{fmt::format("10.{}.0.{}", rail, node.bootId), 24},
         {fmt::format("fe80::{}:{}", rail, node.bootId), 64}},
        std::nullopt);
    add(port.netdev + ".100", {{fmt::format("10.{}.100.{}", rail, node.bootId), 24}}, 100);
}

inline void addInfiniband(Inventory& node, const std::string& name) {
    addPort(node, name, LinkLayer::InfiniBand).gids = {{0, GidType::InfiniBand, "fe80::" + node.bootId}};
}

// The settings are "name=value", or "node:name=value", separated by spaces.
inline Plan planFor(const std::vector<Inventory>& nodes, std::string_view settings) {
    Plan plan;
    for (const auto& node : nodes) plan.nodes.push_back(node.node);
    for (const auto& entry : split(settings)) {
        const auto [name, value] = splitAssignment(entry);
        valueOrThrow(contains(name, ":") ? plan.setOnNode(entry) : plan.settings.setAsTyped(name, value));
    }
    return plan;
}

inline std::vector<ResolvedStep> stepsFor(const std::vector<Inventory>& nodes, std::string_view settings) {
    return resolve(variantsOf(planFor(nodes, settings)).front(), nodes);
}

inline Step stepFor(const std::vector<Inventory>& nodes, std::string_view settings) {
    auto [step, refusal, loadFor] = stepsFor(nodes, settings).at(0);
    if (refusal) throw Error(*refusal);
    return step;
}

// The other tool's commands for the step, on one line.
inline std::string peerCommandsFor(const Step& step, const std::vector<Inventory>& nodes) {
    std::vector<std::string> lines;
    for (const auto& command : referenceCommands({.nodes = nodes}, step))
        lines.push_back(shellCommand(command.words));
    return join(lines, "; ");
}

inline Failure refusalFor(const std::vector<Inventory>& nodes, std::string_view settings) {
    return stepsFor(nodes, settings).at(0).refusal.value();
}

inline std::vector<Inventory> rocePair() {
    std::vector nodes{server(1), server(2)};
    addRoce(nodes[0], "mlx5_0", 1);
    addRoce(nodes[0], "mlx5_1", 2);
    addRoce(nodes[1], "rocep1", 2);
    addRoce(nodes[1], "rocep2", 1, 6);
    return nodes;
}

inline std::vector<Inventory> infinibandPair() {
    std::vector nodes{server(1), server(2)};
    for (auto& node : nodes) addInfiniband(node, "mlx5_0");
    return nodes;
}

} // namespace rdmascope
