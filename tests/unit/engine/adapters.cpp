// What the resolver chooses and refuses on InfiniBand, iWARP and other adapters than the lab's.
#include "core/planning/presets.h"
#include "core/transport/candidates.h"
#include "core/transport/mpi/openmpi/options.h"
#include "core/transport/verbs/parameters.h"
#include "tests/unit/engine/machines.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::vector<Inventory> iwarpPair() {
    std::vector nodes{server(1), server(2)};
    for (auto& node : nodes) {
        addPort(node, "irdma0", LinkLayer::Ethernet).netdev = "eno1";
        node.devices[0].iwarp = true;
    }
    return nodes;
}

TEST(Adapters, ADeviceThatCannotBeOpenedIsTakenOnlyWhenNamed) {
    auto nodes = infinibandPair();
    for (auto& node : nodes) {
        addInfiniband(node, "mlx5_5");
        node.devices[0].ports[0].mtu = 0;
        node.devices[0].ports[0].rate = Rate::fromGigabits(400);
    }
    EXPECT_EQ(stepFor(nodes, "").ends[0].device, "mlx5_5");
    EXPECT_EQ(nodes[0].fastestPort().first->name, "mlx5_5");
    EXPECT_EQ(stepsFor(nodes, "test=verbs.send.lat device=all").size(), 1);
    EXPECT_EQ(refusalFor(nodes, "device=mlx5_0").cause, "libibverbs cannot open mlx5_0.");
}

TEST(Adapters, TheDefaultInfinibandPrefixDoesNotBeatAFasterRoutedFabric) {
    auto nodes = infinibandPair();
    for (const int rail : {0, 1}) {
        addRoce(nodes[rail], "mlx5_1", rail + 1);
        nodes[rail].devices[1].ports[0].rate = Rate::fromGigabits(400);
    }
    EXPECT_EQ(stepFor(nodes, "").ends[0].device, "mlx5_1");
}

TEST(Adapters, AManagementPortIsNotChosenBetweenInfinibandAndARoutedFabric) {
    auto nodes = infinibandPair();
    for (const int rail : {0, 1}) {
        addRoce(nodes[rail], "mlx5_1", rail + 1);
        nodes[rail].devices[1].ports[0].rate = Rate::fromGigabits(400);
        addRoce(nodes[rail], "mlx5_2", 3);
        nodes[rail].devices[2].ports[0].rate = Rate::fromGigabits(25);
    }
    EXPECT_EQ(stepFor(nodes, "").ends[0].device, "mlx5_0");
}

TEST(Adapters, TheRegionsOfQueuePairsCountAgainstLockedMemory) {
    auto nodes = rocePair();
    nodes[0].memlock = Bytes{8U << 20U};
    EXPECT_NO_THROW(stepFor(nodes, "test=verbs.write.bw sizes=3M"));
    EXPECT_EQ(refusalFor(nodes, "test=verbs.write.bw sizes=3M qps=32").kind, FailureKind::Memlock);
}

TEST(Adapters, ASoakIsNotRepeatedWithMoreQueuePairs) {
    const auto soak = stepFor(rocePair(), "test=verbs.write.bw time=3600");
    EXPECT_EQ(followUpOf(soak, Purpose::MoreQps).budget, Seconds(2));
}

TEST(Adapters, AfterAFailureEachKindOfFabricIsAmongThePairsTried) {
    auto nodes = infinibandPair();
    for (const int rail : {0, 1}) {
        for (const auto* name : {"mlx5_1", "mlx5_2", "mlx5_3"}) addInfiniband(nodes[rail], name);
        addRoce(nodes[rail], "mlx5_4", rail + 1);
    }
    const auto from = rdmaCandidates(nodes[0], {}), to = rdmaCandidates(nodes[1], {});
    const auto pairs = pairsToTry(from, to, stepFor(nodes, "device=mlx5_0"), 8);
    EXPECT_EQ(pairs.size(), 8);
    EXPECT_TRUE(std::ranges::any_of(
        pairs, [](const auto& pair) { return pair.first->fabric() == FabricKind::Roce; }));
}

TEST(Adapters, OmniPathIsNotPairedWithInfiniband) {
    auto nodes = infinibandPair();
    nodes[1].devices[0].driver = "hfi1";
    EXPECT_THAT(refusalFor(nodes, "test=verbs.send.lat").cause, HasSubstr("different kinds of fabric"));
}

TEST(Adapters, TheAckTimeoutIsPerftestsOnHardwareAndLongerInSoftware) {
    auto nodes = rocePair();
    EXPECT_EQ(verbsParameters(stepFor(nodes, "")).ackTimeout, 14);
    EXPECT_EQ(verbsParameters(stepFor(nodes, "qp-timeout=20")).ackTimeout, 20);
    EXPECT_EQ(ackTimeoutFor(stepFor(nodes, "test=mpi.lat mpi-path=ucx"), {nodes.data(), &nodes[1]}), 14);
    for (auto& device : nodes[1].devices) device.software = true;
    EXPECT_EQ(verbsParameters(stepFor(nodes, "")).ackTimeout, 18);
}

TEST(Adapters, ThePerftestCommandPostsAsWeDo) {
    const auto commandFor = [](const char* settings) {
        return split(peerCommandsFor(stepFor(rocePair(), settings), rocePair()), " ;");
    };
    EXPECT_THAT(commandFor(""), testing::Not(Contains("--use_old_post_send")));
    EXPECT_THAT(commandFor("post-api=post-send"), Contains("--use_old_post_send"));
}

TEST(Iwarp, SendsWaitForCreditsAndCarryNoImmediateData) {
    const auto parameters = verbsParameters(stepFor(iwarpPair(), "test=verbs.send.bw"));
    EXPECT_TRUE(parameters.usesCredits);
    EXPECT_FALSE(parameters.sendsImmediate);
    EXPECT_FALSE(verbsParameters(stepFor(rocePair(), "test=verbs.send.bw")).usesCredits);
}

TEST(Iwarp, WhatNeedsImmediateDataIsRefused) {
    for (const auto* settings :
         {"test=verbs.send.bw verify=on", "test=verbs.send.lat immediate=on",
          "test=verbs.write.lat wait=events", "test=verbs.write.lat relaxed-ordering=on"})
        EXPECT_THAT(refusalFor(iwarpPair(), settings).cause, HasSubstr("iWARP has no immediate data"))
            << settings;
    EXPECT_NO_THROW(stepFor(iwarpPair(), "test=verbs.read.bw verify=on"));
}

TEST(Efa, IsMeasuredByDefaultWithoutVerbsAndThroughItsOwnProvider) {
    std::vector nodes{server(1), server(2)};
    for (auto& node : nodes) {
        addPort(node, "efa_0", LinkLayer::Other);
        node.devices[0].driver = "efa";
        node.mpi->components["mtl"] = {"ofi"};
    }
    std::vector<std::string> tests;
    for (const auto& resolved : stepsFor(nodes, "")) {
        EXPECT_FALSE(resolved.refusal);
        tests.push_back(resolved.step.test);
    }
    EXPECT_THAT(tests, testing::UnorderedElementsAre("tcp.lat", "tcp.bw", "mpi.lat", "mpi.bw"));
    const auto options =
        openmpi::optionsFor(stepFor(nodes, "test=mpi.lat device=efa_0"), {nodes.data(), &nodes[1]});
    EXPECT_EQ(options.shared.at("mtl_ofi_provider_include"), "efa");
    EXPECT_THAT(refusalFor(nodes, "test=verbs.send.lat").nextStep, HasSubstr("--mpi-path ofi"));
}

TEST(Infiniband, TwoLimitedMembersAreRefusedWithTheirKeys) {
    auto nodes = infinibandPair();
    nodes[0].devices[0].ports[0].pkeys = {{0, 0x7fff}, {1, 0x8001}};
    nodes[1].devices[0].ports[0].pkeys = {{0, 0x7fff}, {1, 0x8002}};
    EXPECT_THAT(refusalFor(nodes, "").cause, HasSubstr("n1 has 0x7fff, 0x8001; n2 has 0x7fff, 0x8002"));
    nodes[1].devices[0].ports[0].pkeys[2] = 0x0001;
    for (const auto* chosen : {"pkey=0x7fff", "pkey=0x8002"})
        EXPECT_THAT(refusalFor(nodes, chosen).cause, HasSubstr("cannot talk in partition")) << chosen;
    const auto step = stepFor(nodes, "pkey=0x8001");
    EXPECT_EQ(step.ends[1].pkeyIndex, 2);
    EXPECT_THAT(split(peerCommandsFor(step, nodes), " ;"), Contains("--pkey_index=1"));
}

TEST(Infiniband, PortsOnDifferentSubnetsAreNotAddressedByLid) {
    auto nodes = infinibandPair();
    nodes[1].devices[0].ports[0].gids[0].address = "fec0:0:0:2::2";
    EXPECT_THAT(refusalFor(nodes, "").cause, HasSubstr("different InfiniBand subnets"));
}

TEST(Crosscheck, TakesTheTestsWhoseProgramEveryNodeHas) {
    const auto& preset = *std::ranges::find(presetTable(), "crosscheck", &Preset::name);
    auto nodes = rocePair();
    nodes[1].referencePrograms.clear();
    EXPECT_THAT(preset.apply(planFor(nodes, ""), nodes).error().nextStep, HasSubstr("--setup"));
    for (auto& node : nodes)
        node.referencePrograms = {{"ib_read_lat", "/bin/ib_read_lat"}, {"osu_bw", "/osu/osu_bw"}};
    nodes[0].referencePrograms["osu_latency"] = "/osu/osu_latency";
    const auto run = preview(valueOrThrow(preset.apply(planFor(nodes, "gid=vlan:100"), nodes)), nodes);
    EXPECT_EQ(run.plan.settings[key::test], "verbs.read.lat,mpi.bw");
    ASSERT_EQ(run.series.size(), 4);
    for (const auto& series : run.series) {
        EXPECT_FALSE(series.failure);
        EXPECT_EQ(series.step.ends[1].gid.value().address, "10.1.100.2");
        EXPECT_EQ(series.step.ends[1].cpus, run.series[0].step.ends[1].cpus);
    }

    const auto chosen = valueOrThrow(preset.apply(planFor(nodes, "test=verbs.read.lat"), nodes));
    EXPECT_EQ(chosen.settings[key::test], "verbs.read.lat");
    EXPECT_FALSE(chosen.settings.has(key::mpiPath));
}

} // namespace
} // namespace rdmascope
