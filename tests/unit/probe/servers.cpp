// The probe, the resolver and the rules together, on the trees of machines as users own them. The GPU
// server's names, boards and rates are those of the H100 node in leptonai/gpud's test data.
#include "core/analysis/path.h"
#include "tests/unit/analysis/facts.h"
#include "tests/unit/engine/machines.h"
#include "tests/unit/probe/machine.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

const Card connectX7{"mlx5_core", "MT4129", "MT_0000000838"};
const Card blueField3{"mlx5_core", "MT41692", "MT_0000000884"};
const Card connectX6{"mlx5_core", "MT4123", "MT_0000000225"};
const Card thor2{"bnxt_en", "bnxt_re", ""};
const std::string ndr = "400 Gb/sec (4X NDR)", hdr = "200 Gb/sec (4X HDR)", edr = "100 Gb/sec (4X EDR)";

class Servers : public testing::Test {
protected:
    void onBoth(const std::function<void(Machine&)>& change) {
        change(n1);
        change(n2);
    }

    // The run that those settings give, if every stream that can start reaches that rate.
    rdmascope::Run measured(double gigabits, const std::string& settings = "") const {
        rdmascope::Run run{.status = Status::Complete, .nodes = {n1.probe(), n2.probe()}};
        run.plan = planFor(run.nodes, "test=verbs.write.bw sizes=1M " + settings);
        for (const auto& [step, refusal, loadFor] : resolve(variantsOf(run.plan).front(), run.nodes)) {
            auto& series =
                run.series.emplace_back(Series{.step = step, .status = Status::Failed, .failure = refusal});
            if (refusal) continue;
            series.status = Status::Complete;
            series.points = {facts::bandwidthPoint(1U << 20U, gigabits)};
            for (const auto& end : step.ends) {
                auto& seen = series.facts.emplace_back(
                    EndFacts{.processes = {{end.node, end.cpus}}, .countersRead = true});
                seen.granted = Granted::fromNames({{"qp", "rc"}, {"device", end.device}, {"port", "1"}});
                seen.counters.ports[end.portId()]["port_xmit_data"] = facts::wireBytes(series) / 4;
            }
        }
        return run;
    }

    static Texts portsOf(const rdmascope::Run& run) {
        Texts pairs;
        for (const auto& series : run.series)
            pairs.push_back(series.failure ? "refused"
                                           : series.step.ends[0].device + " " + series.step.ends[1].device);
        return pairs;
    }

    static double ceiling(const rdmascope::Run& run) {
        return ceilingOf(run, run.series.at(0)).value().rate.gigabits();
    }

    // "id on nodes: message", of warnings and errors.
    static Texts complaints(const rdmascope::Run& run) {
        Texts texts;
        for (const auto& finding : diagnose(run).findings)
            if (finding.severity != Severity::Info)
                texts.push_back(
                    fmt::format("{} on {}: {}", nameOf(finding.id), join(finding.nodes), finding.message));
        return texts;
    }

    Machine n1{1}, n2{2};
};

void addBondedCard(Machine& machine, const Slot& slot) {
    const auto first = machine.addFunction(slot, 0);
    machine.addEthernet("ens1f0", first, 200);
    machine.addEthernet("ens1f1", machine.addFunction(slot, 1), 200);
    machine.addBond("bond0", {"ens1f0", "ens1f1"}, 400);
    machine.addRoce("mlx5_bond_0", first, blueField3, "bond0", 0, "200 Gb/sec (2X NDR)");
}

class GpuServers : public Servers {
protected:
    GpuServers() {
        onBoth([](Machine& machine) {
            int place = 0;
            for (const int number : {0, 1, 4, 5, 6, 7, 8, 9}) {
                const Slot slot{.bus = 0x10 + place * 0x10, .numa = place / 4, .gigatransfers = 32};
                machine.addInfiniband(fmt::format("mlx5_{}", number), machine.addFunctionBesideGpu(slot),
                                      connectX7, ndr);
                ++place;
            }
            addBondedCard(machine, {.bus = 0x38, .gigatransfers = 32});
        });
    }

    static Texts everyRail() {
        Texts pairs;
        for (const auto* name : {"0", "1", "4", "5", "6", "7", "8", "9", "bond_0"})
            pairs.push_back(fmt::format("mlx5_{0} mlx5_{0}", name));
        return pairs;
    }
};

TEST_F(GpuServers, ByDefaultAnInfinibandRailIsMeasuredAndNotTheBond) {
    const auto run = measured(392);
    EXPECT_THAT(portsOf(run), ElementsAre("mlx5_0 mlx5_0"));
    EXPECT_DOUBLE_EQ(ceiling(run), 400);
    EXPECT_THAT(complaints(run), IsEmpty());
}

TEST_F(GpuServers, EachRailMeetsItsTwinOnACpuNearIt) {
    auto run = measured(392, "device=all");
    ASSERT_EQ(portsOf(run), everyRail());
    for (std::size_t rail = 0; rail < 8; ++rail)
        EXPECT_EQ(run.series[rail].step.ends[1].cpus.at(0) / 4, rail / 4);
    run.series.back() = measured(196, "device=all").series.back();
    EXPECT_THAT(complaints(run), IsEmpty());
}

TEST_F(GpuServers, ASlowRailIsMeasuredAndNamed) {
    n2.write(Machine::portFolder("mlx5_5"), {{"rate", "200 Gb/sec (2X NDR)"}});
    const auto run = measured(196, "device=all");
    EXPECT_EQ(portsOf(run), everyRail());
    EXPECT_THAT(complaints(run),
                testing::Contains("link-degraded on n2: mlx5_5:1 on n2 came up at only 200 Gb/s."));
}

TEST_F(GpuServers, ARailThatIsSlowAtBothEndsIsHeldAgainstTheOthers) {
    onBoth([](Machine& machine) {
        machine.write(Machine::portFolder("mlx5_5"), {{"rate", "200 Gb/sec (2X NDR)"}});
    });
    EXPECT_THAT(
        complaints(measured(196, "device=mlx5_5")),
        ElementsAre(HasSubstr("link-degraded on n1: mlx5_5:1"), HasSubstr("link-degraded on n2: mlx5_5:1")));
}

TEST_F(GpuServers, ARailThatIsDownOnEitherNodeIsNamed) {
    n1.write(Machine::portFolder("mlx5_1"), {{"state", "1: DOWN"}, {"phys_state", "2: Polling"}});
    n2.write(Machine::portFolder("mlx5_7"), {{"state", "1: DOWN"}, {"phys_state", "2: Polling"}});
    auto expected = everyRail();
    expected[1] = expected[5] = "refused";
    const auto run = measured(196, "device=all");
    EXPECT_EQ(portsOf(run), expected);
    EXPECT_THAT(complaints(run), testing::IsSupersetOf({HasSubstr("n1: Port mlx5_1:1 is down"),
                                                        HasSubstr("n2: Port mlx5_7:1 is down")}));
}

TEST_F(GpuServers, ACardThatFellOffTheBusIsNamed) {
    n2.erase(Machine::deviceFolder("mlx5_4"));
    auto expected = everyRail();
    expected[2] = "refused";
    const auto run = measured(196, "device=all");
    EXPECT_EQ(portsOf(run), expected);
    EXPECT_THAT(complaints(run),
                testing::Contains(HasSubstr("n2: It has no port for the rail of mlx5_4:1 on n1")));
}

// Each RoCE port has a subnet of its own, and four InfiniBand functions lead only to the NVSwitches.
TEST_F(Servers, TheNvSwitchPortsOfAnHgxB200AreNeitherChosenNorRails) {
    int network = 0;
    onBoth([&](Machine& machine) {
        for (int function = 0; function < 4; ++function)
            machine.addInfiniband(fmt::format("mlx5_{}", function),
                                  machine.addFunction({.bus = 0x70}, function), connectX7, edr);
        const auto nic = machine.addFunctionBesideGpu({.bus = 0x10, .gigatransfers = 32});
        machine.addEthernet("rail0", nic, 400);
        machine.addRoce("mlx5_4", nic, connectX7, "rail0", ++network, ndr);
    });
    for (const auto* settings : {"", "device=all"})
        EXPECT_THAT(portsOf(measured(390, settings)), ElementsAre("mlx5_4 mlx5_4"));
}

TEST_F(Servers, ATwoPortCardWithItsManagementDevicesIsNotTakenForNvSwitchPorts) {
    n1.addFunctionBesideGpu({.bus = 0x10});
    for (const int port : {0, 1}) {
        const auto function = n1.addFunction({.bus = 0x70}, port);
        for (const auto* kind : {"mlx5_", "smi"})
            n1.addInfiniband(fmt::format("{}{}", kind, port), function, connectX7, edr);
    }
    const auto node = n1.probe();
    EXPECT_FALSE(node.managesNvSwitches(*node.device("mlx5_0")));
}

TEST_F(Servers, ACardsTwoPortsMayServeFabricsOfDifferentSpeeds) {
    onBoth([](Machine& machine) {
        machine.addInfiniband("mlx5_0", machine.addFunction({.bus = 0x70}, 0), connectX6, hdr);
        machine.addInfiniband("mlx5_1", machine.addFunction({.bus = 0x70}, 1), connectX6, edr);
    });
    EXPECT_THAT(complaints(measured(98, "device=mlx5_1")), IsEmpty());
}

class BondedServers : public Servers {
protected:
    BondedServers() {
        onBoth([](Machine& machine) { addBondedCard(machine, {.bus = 0x38, .gigatransfers = 32}); });
    }
};

TEST_F(BondedServers, EachQueuePairCanFillOneMember) {
    const auto one = measured(196), two = measured(392, "qps=2");
    EXPECT_THAT(portsOf(one), ElementsAre("mlx5_bond_0 mlx5_bond_0"));
    EXPECT_DOUBLE_EQ(ceiling(one), 200);
    EXPECT_DOUBLE_EQ(ceiling(two), 400);
    EXPECT_THAT(complaints(one), IsEmpty());
    EXPECT_THAT(complaints(two), IsEmpty());
}

TEST_F(BondedServers, AMemberThatIsDownOrSlowIsNamed) {
    n2.write("sys/class/net", {{"ens1f1/speed", "100000"}, {"bond0/speed", "300000"}});
    EXPECT_THAT(complaints(measured(196)),
                ElementsAre("link-degraded on n2: ens1f1 of the bond bond0 on n2 is slow."));
    n2.write("sys/class/net",
             {{"ens1f1/operstate", "down"}, {"ens1f1/speed", "-1"}, {"bond0/speed", "200000"}});
    EXPECT_THAT(complaints(measured(196)),
                ElementsAre("link-degraded on n2: ens1f1 of the bond bond0 on n2 is down."));
}

TEST_F(BondedServers, AMembersPausesCount) {
    auto run = measured(120);
    run.series[0].facts[1].counters.interfaces["ens1f1"]["rx_prio3_pause"] = 900;
    EXPECT_THAT(facts::findingsOf(run, "congestion").at(0).evidence, HasSubstr("ens1f1 rx_prio3_pause +900"));
}

// QEMU shows 2.5 GT/s on one lane above a virtual function, which has no link of its own.
TEST_F(Servers, AKvmGuestsCeilingIsItsPortAndNotTheEmulatedBridge) {
    onBoth([](Machine& machine) {
        const auto function = machine.addFunction({.bus = 0x05});
        machine.write(function,
                      {{"current_link_speed", "Unknown"}, {"current_link_width", "0"}, {"numa_node", "-1"}});
        machine.write(function + "/..", {{"vendor", "0x1b36"},
                                         {"current_link_speed", "2.5 GT/s PCIe"},
                                         {"current_link_width", "1"},
                                         {"numa_node", "-1"}});
        machine.addInfiniband("mlx5_0", function, {"mlx5_core", "MT4124", connectX6.board}, hdr);
    });
    EXPECT_DOUBLE_EQ(ceiling(measured(195)), 200);
    EXPECT_THAT(complaints(measured(195)), IsEmpty());
    EXPECT_THAT(complaints(measured(1.7)), ElementsAre(HasSubstr("below-ceiling")));
}

TEST_F(Servers, QemusSwitchAboveACardThatShowsItsOwnLinkIsNoCeiling) {
    onBoth([](Machine& machine) {
        const auto function = machine.addFunction({.bus = 0x05});
        machine.write(function + "/..", {{"vendor", "0x104c"},
                                         {"device", "0x8233"},
                                         {"current_link_speed", "2.5 GT/s PCIe"},
                                         {"current_link_width", "1"}});
        machine.addInfiniband("mlx5_0", function, connectX6, hdr);
    });
    EXPECT_DOUBLE_EQ(ceiling(measured(1.7)), 200);
}

class TwoPortCards : public Servers {
protected:
    TwoPortCards() {
        onBoth([](Machine& machine) {
            for (const int port : {0, 1}) {
                const auto function = machine.addFunction({.bus = 0x3a}, port);
                const auto interface = fmt::format("ens2f{}", port);
                machine.addEthernet(interface, function, 100);
                machine.addRoce(fmt::format("mlx5_{}", port), function, connectX6, interface, 1, edr);
            }
        });
    }
};

TEST_F(TwoPortCards, PortsInOneSubnetArePairedByTheirPlaces) {
    const auto run = measured(98, "device=all");
    EXPECT_THAT(portsOf(run), ElementsAre("mlx5_0 mlx5_0", "mlx5_1 mlx5_1"));
    EXPECT_DOUBLE_EQ(ceiling(run), 100);
    EXPECT_THAT(complaints(run), IsEmpty());
}

TEST_F(TwoPortCards, ASlowPortIsNotPassedOverForItsNeighbour) {
    n2.write("sys/class/net", {{"ens2f1/speed", "25000"}});
    auto run = measured(98, "device=all");
    EXPECT_THAT(portsOf(run), ElementsAre("mlx5_0 mlx5_0", "mlx5_1 mlx5_1"));
    run.series[1] = measured(24.5, "device=all").series[1];
    EXPECT_THAT(complaints(run),
                ElementsAre("link-degraded on n2: mlx5_1:1 on n2 came up at only 25.0 Gb/s."));
}

TEST_F(TwoPortCards, APortWithNoCableOnAnyNodeIsNoRail) {
    onBoth([](Machine& machine) { machine.write(Machine::portFolder("mlx5_1"), {{"state", "1: DOWN"}}); });
    EXPECT_THAT(portsOf(measured(98, "device=all")), ElementsAre("mlx5_0 mlx5_0"));
}

TEST_F(Servers, HalfOfASocketDirectCardIsHeldToItsPcieLinkAndIsNoFault) {
    onBoth([](Machine& machine) {
        for (const int half : {0, 1}) {
            const auto name = fmt::format("mlx5_{}", half);
            machine.addInfiniband(
                name, machine.addFunction({.bus = 0x20 + half * 0x80, .numa = half, .gigatransfers = 8}),
                connectX6, hdr);
            machine.write(Machine::deviceFolder(name), {{"sys_image_guid", "b859:9f03:00d4:2f1a"}});
        }
    });
    const auto run = measured(104);
    EXPECT_EQ(ceilingOf(run, run.series.at(0)).value().hop.name, "PCIe 3 x16");
    EXPECT_THAT(complaints(run), IsEmpty());
    EXPECT_THAT(facts::findingsOf(run, "pcie-limit").at(0).remedy,
                HasSubstr("Socket Direct card, and mlx5_1"));
    n2.write(Machine::portFolder("mlx5_0"), {{"rate", "50 Gb/sec (1X HDR)"}});
    EXPECT_THAT(complaints(measured(49, "device=mlx5_0")),
                ElementsAre(HasSubstr("mlx5_0:1 on n2 came up at only 50.0 Gb/s")));
}

// In Linux 6.1, bnxt_re calls every rate above 40 Gb/s 100.
TEST_F(Servers, ABroadcomPortHasItsInterfacesRate) {
    onBoth([](Machine& machine) {
        const auto function = machine.addFunction({.bus = 0x40, .gigatransfers = 32});
        machine.addEthernet("ens3", function, 400);
        machine.addRoce("bnxt_re0", function, thor2, "ens3", 1, edr);
    });
    EXPECT_THAT(complaints(measured(390)), IsEmpty());
    EXPECT_THAT(complaints(measured(95)), ElementsAre(HasSubstr("below-ceiling")));
    onBoth([](Machine& machine) { machine.write("sys/class/net/ens3", {{"speed", "50000"}}); });
    EXPECT_THAT(complaints(measured(49)), IsEmpty());
}

TEST_F(Servers, ASlowerCardWithTheSameChipIsNotDegraded) {
    n1.addInfiniband("mlx5_0", n1.addFunction({.bus = 0x10, .gigatransfers = 32}), connectX7, ndr);
    n2.addInfiniband("mlx5_0", n2.addFunction({.bus = 0x10, .gigatransfers = 32}),
                     {"mlx5_core", "MT4129", "MT_0000000844"}, "200 Gb/sec (2X NDR)");
    EXPECT_THAT(complaints(measured(196)), IsEmpty());
}

} // namespace
} // namespace rdmascope
