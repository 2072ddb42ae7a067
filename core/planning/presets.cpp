#include "core/planning/presets.h"

#include "core/base/subnet.h"
#include "core/base/text.h"
#include "core/transport/mpi/openmpi/installation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

using Assignments = std::vector<std::pair<SettingName, std::string>>;
using Inventories = std::vector<Inventory>;

bool namesOnlyTestsOf(TransportId transport, const Settings& settings) {
    const auto tests = namedTests(settings);
    const auto isOfIt = [&](const TestSpec* test) { return test->transport == transport; };
    return !tests.empty() && std::ranges::all_of(tests, isOfIt);
}

// Drops what an earlier choice of tests may have left, keeping where and how the nodes are reached.
Plan measuring(Plan plan, const Assignments& assignments) {
    const bool counted = plan.settings.has(key::iters) || everyVariantSets(plan, key::iters);
    for (const auto& spec : settingTable())
        if (spec.has(SettingSpec::OfTests)) plan.settings.erase(spec.name);
    plan.vary.clear();
    plan.variants.clear();
    for (const auto& [name, value] : assignments) {
        if (plan.settings.has(name) || (name == key::time && counted)) continue;
        valueOrThrow(plan.settings.set(name, value));
    }
    // How our own queue pairs are connected means nothing to MPI, which makes its own.
    if (namesOnlyTestsOf(TransportId::Mpi, plan.settings))
        for (const auto& spec : settingTable())
            if (spec.isOnlyFor(TransportId::Verbs)) plan.settings.erase(spec.name);
    return plan;
}

Variant namedVariant(const std::string& name, const Assignments& assignments) {
    Variant variant{.label = {{"name", name}}};
    for (const auto& [setting, value] : assignments) valueOrThrow(variant.settings.set(setting, value));
    return variant;
}

bool allHaveRdma(const Inventories& nodes) {
    return std::ranges::all_of(nodes,
                               [](const Inventory& node) { return node.rdma == RdmaSupport::Present; });
}

std::string rdmaMpiPath(const Inventories& nodes) {
    return std::string(nameOf(nodes.empty() ? MpiPath::Ucx : openmpi::rdmaPathOf(nodes.front())));
}

Result<Plan> healthCheck(Plan plan, const Inventories&) {
    return measuring(std::move(plan), {{key::sizes, "8,4K,1M"}, {key::time, "1"}});
}

// UCX has a traffic class of its own unless it is given one. MPI over TCP can have none but 0.
Result<Plan> whereTimeGoes(Plan plan, const Inventories& nodes) {
    plan = measuring(std::move(plan), {{key::tclass, "0"}, {key::rounds, "2"}});
    plan.variants = {
        namedVariant("verbs", {{key::test, "verbs.send.lat,verbs.send.bw"}}),
        namedVariant("MPI over RDMA", {{key::test, "mpi.lat,mpi.bw"}, {key::mpiPath, rdmaMpiPath(nodes)}}),
        namedVariant(
            "MPI over TCP",
            {{key::test, "mpi.lat,mpi.bw"}, {key::mpiPath, "tcp"}, {key::tclass, "0"}, {key::sl, "0"}})};
    // MPI over TCP has the partition of its interface, and refuses a key.
    if (plan.settings.has(key::pkey)) {
        for (auto& variant : std::span(plan.variants).first(2))
            valueOrThrow(variant.settings.set(key::pkey, plan.settings.text(key::pkey)));
        plan.settings.erase(key::pkey);
    }
    return plan;
}

// Probes on a schedule see a queue for as long as it lasts. Those in turn would mostly see the gaps in it.
Result<Plan> latencyUnderLoad(Plan plan, const Inventories& nodes) {
    plan = measuring(std::move(plan), {{key::test, allHaveRdma(nodes) ? "verbs.send.lat" : "tcp.lat"},
                                       {key::sizes, "8"},
                                       {key::rate, "1000"},
                                       {key::time, "1"},
                                       {key::rounds, "1"}});
    return plan.addVaried("load-rate=10%,25%,50%,70%,80%,90%,95%,100%,120%").map([&] { return plan; });
}

Result<Plan> wrongWire(Plan plan, const Inventories& nodes) {
    plan = measuring(std::move(plan), {{key::test, "mpi.lat,mpi.bw"}, {key::rounds, "2"}});
    return plan.addVaried(fmt::format("mpi-path=auto,tcp,{}", allHaveRdma(nodes) ? rdmaMpiPath(nodes) : ""))
        .map([&] { return plan; });
}

std::set<std::string> gidSubnetsOf(const Inventory& node) {
    std::set<std::string> subnets;
    for (const auto& device : node.devices)
        for (const auto& port : device.ports)
            for (const auto& gid : port.gids)
                if (const auto subnet = node.subnetOf(gid);
                    subnet && port.active() && !isLinkLocal(gid.address))
                    subnets.insert(subnet->text());
    return subnets;
}

Result<Plan> wrongGid(Plan plan, const Inventories& nodes) {
    auto shared = nodes.empty() ? std::set<std::string>{} : gidSubnetsOf(nodes.front());
    for (const auto& node : nodes)
        std::erase_if(
            shared, [own = gidSubnetsOf(node)](const std::string& subnet) { return !own.contains(subnet); });
    if (shared.size() < 2)
        return fail(FailureKind::Unavailable,
                    "The nodes' GIDs share fewer than two subnets, so there is nothing to compare.",
                    "\"rdmascope probe\" shows their GID tables.");
    plan = measuring(std::move(plan), {{key::test, "verbs.send.lat,verbs.write.bw"}, {key::sizes, "8,1M"}});
    for (const auto name : key::ofPath) {
        plan.settings.erase(name);
        for (auto& [node, settings] : plan.perNode) settings.erase(name);
    }
    return plan.addVaried("gid=" + join({shared.begin(), shared.end()}, ",")).map([&] { return plan; });
}

Result<Plan> hangAtSize(Plan plan, const Inventories& nodes) {
    const bool rdma = allHaveRdma(nodes);
    return measuring(std::move(plan), {{key::test, rdma ? "verbs.write.lat,mpi.lat,mpi.put.lat,mpi.get.lat"
                                                        : "mpi.lat,mpi.put.lat,mpi.get.lat"},
                                       {key::mpiPath, rdma ? rdmaMpiPath(nodes) : "tcp"},
                                       {key::time, "1"}});
}

Result<Plan> upgradeBaseline(Plan plan, const Inventories&) {
    return measuring(std::move(plan), {{key::test, "mpi.lat,mpi.bw"}, {key::rounds, "6"}, {key::time, "6"}});
}

Result<Plan> nearAgainstFar(Plan plan, const Inventories&) {
    plan = measuring(std::move(plan), {});
    return plan.addVaried("cpu=near,far").map([&] { return plan; });
}

Result<Plan> rcAgainstUd(Plan plan, const Inventories&) {
    plan = measuring(std::move(plan), {{key::test, "verbs.send.lat,verbs.send.bw"}});
    return plan.addVaried("qp=rc,ud").map([&] { return plan; });
}

bool canCrosscheck(const TestSpec& test, const Inventory& node) {
    if (!node.referencePrograms.contains(std::string(test.reference))) return false;
    if (test.transport == TransportId::Mpi) return node.mpi && !node.mpi->version.empty();
    const auto fabric = node.fastestFabric();
    const bool lacksAtomics = fabric == FabricKind::Iwarp && test.operation == Operation::Atomic;
    return node.rdma == RdmaSupport::Present && fabric != FabricKind::Efa && !lacksAtomics;
}

// Of the tests whose program every node has: those that the plan names, or else all.
std::vector<const TestSpec*> testsToCrosscheck(const Plan& plan, const Inventories& nodes) {
    std::vector<const TestSpec*> possible;
    for (const auto& test : testCatalogue()) {
        const auto hasIt = [&](const Inventory& node) { return canCrosscheck(test, node); };
        if (specOf(key::tool).isFor(test.transport) && std::ranges::all_of(nodes, hasIt))
            possible.push_back(&test);
    }
    auto named = namedTests(plan.settings);
    std::erase_if(named, [&](const TestSpec* test) { return std::ranges::count(possible, test) == 0; });
    return named.empty() ? possible : named;
}

// The other tools take a count and not a time, so the count has to suit the path.
Result<Plan> crosscheck(Plan plan, const Inventories& nodes) {
    std::vector<std::string> tests;
    bool hasMpi = false;
    for (const auto* test : testsToCrosscheck(plan, nodes)) {
        tests.emplace_back(test->name);
        hasMpi = hasMpi || test->transport == TransportId::Mpi;
    }
    if (tests.empty())
        return fail(
            FailureKind::Unavailable,
            "A crosscheck needs perftest and an RDMA port with RC, or OSU and Open MPI, on every node.",
            "Install either, or add its folder with --setup 'PATH=$PATH:FOLDER'.");

    const bool software = std::ranges::any_of(nodes, [](const Inventory& node) {
        const auto* device = node.fastestPort().first;
        return device && device->software;
    });
    Assignments assignments{{key::test, join(tests, ",")}, {key::sizes, "8,64K"}, {key::rounds, "3"}};
    if (!plan.settings.has(key::time)) assignments.emplace_back(key::iters, software ? "384" : "15360");
    if (hasMpi && allHaveRdma(nodes)) assignments.emplace_back(key::mpiPath, rdmaMpiPath(nodes));
    plan = measuring(std::move(plan), assignments);
    plan.variants = {namedVariant("perftest/OSU", {{key::tool, "reference"}}),
                     namedVariant("rdmascope", {{key::tool, "rdmascope"}})};
    return plan;
}

} // namespace

const Inventory* nodeWithoutNeededRdma(const Plan& plan, const std::vector<Inventory>& nodes) {
    if (!namesOnlyTestsOf(TransportId::Verbs, plan.settings)) return nullptr;
    const auto found =
        std::ranges::find_if(nodes, [](const Inventory& node) { return node.rdma != RdmaSupport::Present; });
    return found == nodes.end() ? nullptr : &*found;
}

std::span<const Preset> presetTable() {
    static constexpr auto presets = std::to_array<Preset>({
        {"health", "Quick health check", "Latency and bandwidth at three sizes, with every check",
         healthCheck},
        {"layers", "Where does the time go?",
         "Verbs, MPI over RDMA and MPI over TCP on the same port, GID and CPUs", whereTimeGoes},
        {"load", "Latency against load",
         "Median and p99 beside traffic from a tenth of the path's rate to more than all of it",
         latencyUnderLoad},
        {"wrong-wire", "Which wire does MPI take?", "MPI left to itself, beside MPI held to TCP and to RDMA",
         wrongWire},
        {"wrong-gid", "Compare the GIDs", "Verbs on every subnet and VLAN that the nodes share", wrongGid},
        {"hang", "Find the size that hangs",
         "One-sided and two-sided tests at every size, each with a deadline", hangAtSize},
        {"upgrade", "Baseline for an upgrade",
         "MPI over six launches, to compare and bisect before and after", upgradeBaseline},
        {"near-far", "Near against far", "A CPU near the NIC against one on another NUMA node",
         nearAgainstFar},
        {"rc-ud", "RC against UD", "Sends on reliable and on datagram queue pairs", rcAgainstUd},
        {"crosscheck", "Check against perftest and OSU",
         "Each verbs and MPI test in turn with the nodes' own perftest or OSU, on the same port, GID and "
         "CPUs",
         crosscheck},
    });
    return presets;
}

} // namespace rdmascope
