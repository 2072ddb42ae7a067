#include "tests/unit/engine/machines.h"

#include "core/planning/pattern.h"
#include "core/planning/presets.h"
#include "core/transport/verbs/parameters.h"

#include <gmock/gmock.h>

#include <set>

namespace rdmascope {
namespace {

using testing::HasSubstr;

TEST(Resolve, NamesAloneGiveRoceV2OnOneRailAndACoreNearTheNic) {
    const auto step = stepFor(rocePair(), "");
    EXPECT_EQ(step.test, "verbs.send.lat");
    EXPECT_EQ(step.ends[1].device, "rocep2");
    EXPECT_EQ(describe(*step.ends[0].gid), "10.1.0.1 · RoCE v2 (index 3)");
    EXPECT_EQ(describe(*step.ends[1].gid), "10.1.0.2 · RoCE v2 (index 9)");
    EXPECT_GE(step.ends[0].cpus.at(0), 4);
    for (const auto* choice : {"device", "gid", "cpu"})
        EXPECT_TRUE(step.ends[0].reasons.contains(choice)) << choice;
    EXPECT_LT(stepFor(rocePair(), "cpu=far").ends[0].cpus.at(0), 4);
}

TEST(Resolve, ASubnetOrVlanFindsEachNodesIndex) {
    EXPECT_EQ(stepFor(rocePair(), "gid=VLAN:100").ends[1].gid->index, 11);
    EXPECT_EQ(stepFor(rocePair(), "gid=10.2.100.0/24").ends[1].gid->index, 5);
    EXPECT_EQ(stepFor(rocePair(), "test=tcp.lat gid=vlan:100").ends[0].iface, "eth-mlx5_0.100");
}

TEST(Resolve, GidsThatCannotTalkAreRefusedAndNeverChanged) {
    const auto refusal = refusalFor(rocePair(), "n1:gid=3 n2:gid=2");
    EXPECT_EQ(refusal.kind, FailureKind::GidMismatch);
    EXPECT_THAT(refusal.cause, testing::AllOf(HasSubstr("RoCE v1"), HasSubstr("RoCE v2")));
}

TEST(Resolve, InfinibandGoesByLidUnlessAHeaderIsNeeded) {
    EXPECT_FALSE(stepFor(infinibandPair(), "").ends[0].gid);
    EXPECT_TRUE(stepFor(infinibandPair(), "tclass=8").ends[0].gid);
    EXPECT_TRUE(stepFor(infinibandPair(), "n1:gid=0").ends[1].gid);
    EXPECT_THAT(refusalFor(infinibandPair(), "connect=cm").cause, HasSubstr("needs an IP address"));
}

TEST(Resolve, APartitionIsChosenOnlyWhereThePortsFirstKeysCannotTalk) {
    auto nodes = infinibandPair();
    const auto chosen = [&](const std::map<int, int>& first, const std::map<int, int>& second) {
        nodes[0].devices[0].ports[0].pkeys = first;
        nodes[1].devices[0].ports[0].pkeys = second;
        return stepFor(nodes, "").settings[key::pkey];
    };
    EXPECT_EQ(chosen({{0, 0xffff}, {1, 0x8005}}, {{0, 0x7fff}, {1, 0x8005}}), std::nullopt);
    EXPECT_EQ(chosen({{0, 0x7fff}, {1, 0x8004}, {2, 0x0005}}, {{0, 0x7fff}, {1, 0x8005}}), 0x8005);
    for (auto& node : nodes) node.devices[0].ports[0].pkeys[3] = 0x8007;
    EXPECT_EQ(stepFor(nodes, "pkey=7").settings[key::pkey], 7);
}

TEST(Resolve, AnIpoibPartitionsInterfaceOrSubnetChoosesThatPartition) {
    auto nodes = infinibandPair();
    for (auto& node : nodes) {
        auto& port = node.devices[0].ports[0];
        port.netdev = "ib0";
        port.pkeys = {{0, 0xffff}, {1, 0x8005}};
        node.interfaces.push_back({.name = "ib0", .up = true, .infiniband = true});
        node.interfaces.push_back({.name = "ib0.8005",
                                   .up = true,
                                   .infiniband = true,
                                   .pkey = 0x8005,
                                   .parent = "ib0",
                                   .addresses = {{"10.5.0." + node.bootId, 24}}});
    }
    EXPECT_FALSE(stepFor(nodes, "").settings.has(key::pkey));
    EXPECT_EQ(stepFor(nodes, "iface=ib0.8005").settings[key::pkey], 0x8005);
    EXPECT_EQ(stepFor(nodes, "gid=10.5.0.0/24 connect=cm").ends[1].address, "10.5.0.2");
    EXPECT_EQ(stepFor(nodes, "test=mpi.lat iface=ib0.8005").mpiPath, MpiPath::Ucx);
}

TEST(Resolve, BandwidthRelaxesPcieOrderingAsPerftestDoes) {
    EXPECT_TRUE(verbsParameters(stepFor(rocePair(), "test=verbs.write.bw")).relaxesOrdering);
    EXPECT_FALSE(verbsParameters(stepFor(rocePair(), "test=verbs.write.lat")).relaxesOrdering);
    EXPECT_THAT(peerCommandsFor(stepFor(rocePair(), "test=verbs.write.bw relaxed-ordering=off"), rocePair()),
                HasSubstr("--disable_pcie_relaxed"));
}

TEST(Resolve, FarLeavesThePackageAndAnIsolatedCpuCanBeNamed) {
    auto nodes = rocePair();
    for (auto& node : nodes) {
        for (auto& cpu : node.cpus) cpu.numa = cpu.id / 2; // two NUMA nodes in each package
        node.cpus[7].allowed = false;
    }
    EXPECT_EQ(stepFor(nodes, "cpu=far").ends[0].cpus, std::vector{4});
    EXPECT_EQ(stepFor(nodes, "cpu=7").ends[0].cpus, std::vector{7});
}

TEST(Resolve, MpiLeftToItselfRunsNearTheFastestPort) {
    auto nodes = rocePair();
    nodes[0].devices[0].attachment.numa = 0;
    nodes[0].devices[0].ports[0].rate = Rate::fromGigabits(25);
    EXPECT_GE(stepFor(nodes, "test=mpi.lat").ends[0].cpus.at(0), 4);
}

TEST(Resolve, DifferentLinkLayersAndDownPortsAreNamed) {
    auto nodes = infinibandPair();
    nodes[1] = rocePair()[1];
    EXPECT_THAT(refusalFor(nodes, "").cause, HasSubstr("different kinds of fabric"));
    nodes = rocePair();
    nodes[0].devices[0].ports[0].state = "Down";
    EXPECT_EQ(stepFor(nodes, "").ends[0].device, "mlx5_1");
    EXPECT_THAT(refusalFor(nodes, "n1:device=mlx5_0").message(),
                testing::AllOf(HasSubstr("n1: Port mlx5_0:1 is down"), HasSubstr("mlx5_1:1")));
}

TEST(Resolve, IwarpConnectsThroughRdmaCm) {
    auto nodes = rocePair();
    for (auto& node : nodes)
        for (auto& device : node.devices) device.iwarp = true;
    EXPECT_EQ(stepFor(nodes, "").settings[key::connect], ConnectMode::Cm);
    EXPECT_THAT(refusalFor(nodes, "qp=ud").cause, HasSubstr("iWARP"));
}

TEST(Resolve, TheSmallerMtuAndTheLockedMemoryLimitEndADefaultSweep) {
    auto nodes = rocePair();
    nodes[1].devices[1].ports[0].mtu = 1024;
    EXPECT_EQ(stepFor(nodes, "qp=ud").sizes.back(), Bytes{1024});
    nodes[0].memlock = Bytes{8U << 20U};
    EXPECT_EQ(stepFor(nodes, "").sizes.back(), Bytes{2U << 20U});
    EXPECT_EQ(refusalFor(nodes, "sizes=4M").kind, FailureKind::Memlock);
}

TEST(Resolve, TcpTakesRdmasWireAndNeverABridgeOfTheHostsOwn) {
    EXPECT_EQ(stepFor(rocePair(), "test=tcp.lat").ends[1].iface, "eth-rocep2");
    EXPECT_EQ(stepFor({server(1), server(2)}, "").ends[0].iface, "eno1");
}

TEST(Resolve, EndsOnOneMachineGetDifferentCoresOrDoNotSpin) {
    std::vector nodes{server(1), server(2)};
    nodes[1].bootId = nodes[0].bootId;
    const auto step = stepFor(nodes, "");
    EXPECT_NE(step.ends[0].cpus.at(0) / 2, step.ends[1].cpus.at(0) / 2);
    for (auto& node : nodes) node.cpus.resize(1);
    for (const auto& end : stepFor(nodes, "").ends)
        EXPECT_TRUE(end.cpus.empty() && end.own[key::wait] == WaitMode::Events);
}

TEST(Resolve, AllRailsPairsThemBySubnetWhateverTheirNames) {
    const auto steps = stepsFor(rocePair(), "test=verbs.send.lat device=all");
    ASSERT_EQ(steps.size(), 2);
    EXPECT_EQ(steps[0].step.ends[1].device, "rocep2");
    EXPECT_EQ(steps[1].step.ends[1].device, "rocep1");
}

TEST(Resolve, EveryTestResolvesWithItsDefinitionAndItsPeersCommand) {
    for (const auto& test : testCatalogue()) {
        const auto step = stepFor(rocePair(), fmt::format("test={}", test.name));
        EXPECT_EQ(step.isLatency(), test.metric == Metric::Latency) << test.name;
        EXPECT_FALSE(step.sizes.empty()) << test.name;
        EXPECT_THAT(peerCommandsFor(step, rocePair()), HasSubstr(std::string(test.reference)));
    }
    EXPECT_EQ(stepFor(rocePair(), "test=verbs.read.lat").definition, Definition::WholeOperation);
    EXPECT_EQ(stepFor(rocePair(), "test=mpi.put.lat sync=fence").definition, Definition::HalfRoundTrip);
}

TEST(Resolve, EveryPresetGivesAPlanThatRuns) {
    const auto nodes = rocePair();
    for (const auto& preset : presetTable()) {
        const auto run = preview(preset.apply(planFor(nodes, "qp=uc"), nodes).value(), nodes);
        EXPECT_TRUE(run.failures.empty() && !run.series.empty()) << preset.name;
        for (const auto& series : run.series)
            EXPECT_FALSE(series.failure) << preset.name << ": " << series.failure->cause;
    }
}

TEST(Resolve, TheLayersPresetKeepsPortAndCpus) {
    const auto nodes = rocePair();
    const auto run = preview(std::ranges::find(presetTable(), "layers", &Preset::name)
                                 ->apply(planFor(nodes, "gid=vlan:100"), nodes)
                                 .value(),
                             nodes);
    ASSERT_EQ(run.series.size(), 6);
    for (const auto& series : run.series) {
        EXPECT_EQ(series.step.ends[1].address, "10.1.100.2");
        EXPECT_EQ(series.step.ends[1].cpus, run.series[0].step.ends[1].cpus);
        EXPECT_EQ(series.step.settings[key::tclass], 0);
    }
}

TEST(Pattern, AllHasEveryPairOnceInRoundsOfDisjointPairs) {
    for (std::size_t nodes = 2; nodes < 20; ++nodes) {
        const auto pairs = pairsOf(Pattern::All, nodes, false);
        EXPECT_EQ(std::set(pairs.begin(), pairs.end()).size(), nodes * (nodes - 1) / 2);
        EXPECT_EQ(pairsOf(Pattern::All, nodes, true).size(), pairCountOf(Pattern::All, nodes, true));
        std::set<std::size_t> busy;
        for (std::size_t i = 0; i < pairs.size(); ++i) {
            if (i % (nodes / 2) == 0) busy.clear();
            EXPECT_TRUE(busy.insert(pairs[i].first).second && busy.insert(pairs[i].second).second) << nodes;
        }
    }
}

} // namespace
} // namespace rdmascope
