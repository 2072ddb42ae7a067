// Faults put into the lab, each of which must get its finding on the right node.
#include "core/base/text.h"
#include "tests/support/workstation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const Words ping{"--test", "verbs.send.lat", "--sizes", "8", "--iters", "100"};
const Words impatient{"--timeout", "1.5"};
const Words bothNodes{"rdma1", "rdma2"};

// After its netdev has been down, a Soft-RoCE device serves rdma_cm only once it is made anew.
const std::string portUp =
    "ip link set eth1 up; sleep 2; rdma link del rxe0; rdma link add rxe0 type rxe netdev eth1; sleep 1; "
    "chmod 666 /dev/infiniband/*";

// A GID takes the first free slot, so the order in which addresses come gives their indexes.
std::string renumberGids(const Words& addresses) {
    std::string script = "ip -4 addr flush dev eth1; ip -4 addr flush dev eth1.100; sleep 0.5";
    for (const auto& address : addresses) script += "; ip addr add " + address + "; sleep 0.5";
    return script;
}

const std::string untagged = "10.77.1.2/24 dev eth1", tagged = "10.77.100.2/24 dev eth1.100",
                  foreign = "10.77.9.2/24 dev eth1";

class Findings : public testing::Test {
protected:
    void SetUp() override { REQUIRE_LAB(); }

    void run(const Words& settings, const std::string& nodes = "rdma1,rdma2") {
        result = workstation.json(Words{"run", nodes} + settings);
    }

    // A long run, with the fault put in once a size has been measured.
    void runInto(const std::string& node, const std::string& inject, const std::string& undo,
                 const Words& more = {}, const std::string& seconds = "60") {
        const auto file = workstation.scratch.file("long.rdmarun");
        Child child(workstation.command(Words{"run", "rdma1,rdma2"} + more +
                                        Words{"--test", "verbs.send.lat", "--sizes", "8", "--time", seconds,
                                              "--timeout", "1.5", "-o", file, "--json"}));
        ASSERT_TRUE(eventually([&] { return contains(textOf(file), "\"visit"); }, Seconds(60)))
            << child.errors();
        const Fault fault(lab, node, inject, undo);
        result = {child.wait(Seconds(50))};
        result.json = json::parse(result.output);
        EXPECT_THAT(result.json["series"][0]["points"], testing::Not(IsEmpty()))
            << "what was measured is kept";
    }

    // Checks the finding with that id, and returns all its words.
    std::string expect(const std::string& id, const std::string& severity, const Words& nodes) {
        for (const auto& finding : result.json["findings"]) {
            if (finding["id"] != id || finding["nodes"] != json(nodes)) continue;
            EXPECT_EQ(finding["severity"], severity) << finding;
            EXPECT_NE(finding["evidence"], "");
            EXPECT_NE(finding["remedy"], "");
            return join({finding["message"], finding["evidence"], finding["remedy"]}, " ");
        }
        ADD_FAILURE() << "No " << id << " on " << join(nodes) << " in " << result.json["findings"].dump(2)
                      << result.errors;
        return {};
    }

    // The lab shares its CPUs with whatever else runs here, so a noisy core or a stall may be true at any
    // time.
    Words complaints() {
        Words ids;
        for (const auto& finding : result.json["findings"])
            if (finding["severity"] != "info" && finding["id"] != "noisy-core" && finding["id"] != "stalls")
                ids.push_back(finding["id"]);
        return ids;
    }

    const Lab& lab = Lab::shared();
    Workstation workstation{lab};
    JsonOutcome result;
};

TEST_F(Findings, AHealthyPairRaisesNoWarning) {
    run({"--preset", "health"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(complaints(), IsEmpty()) << result.json["findings"].dump(2);
    expect("software-rdma", "info", bothNodes);
}

TEST_F(Findings, MpiLeftToItselfIsCaughtOnTcp) {
    run({"--test", "mpi.lat", "--sizes", "8", "--iters", "200"});
    EXPECT_THAT(expect("wrong-path", "warning", bothNodes), HasSubstr("--mpi-path ucx"));
    EXPECT_EQ(result.json["series"][0]["observed"]["transport"], "tcp");
}

TEST_F(Findings, OneNodeUnderTwoNamesIsTheSameHost) {
    run(ping, "rdma1,10.77.0.1");
    expect("same-host", "warning", {"rdma1", "10.77.0.1"});
}

TEST_F(Findings, TwoContainersOnOneCpuShareACore) {
    const auto cpu =
        lab.must("host1", "sed -n 's/^Cpus_allowed_list:[^0-9]*\\([0-9]*\\).*/\\1/p' /proc/self/status");
    run({"--test", "tcp.lat", "--sizes", "8", "--iters", "10", "--cpu", cpu}, "host1,host2");
    expect("shared-core", "warning", {"host1", "host2"});
    expect("same-host", "info", {"host1", "host2"});
}

TEST_F(Findings, SwappedGidsMismatchAndAPairThatWorksIsNamed) {
    const Fault swapped(lab, "rdma2", renumberGids({tagged, untagged}), renumberGids({untagged, tagged}));
    run(ping + impatient + Words{"--device", "rxe0", "--gid", "1"});
    const auto words = expect("gid-mismatch", "error", bothNodes);
    EXPECT_THAT(words, HasSubstr("different VLANs"));
    EXPECT_THAT(words, HasSubstr("A pair that works"));
    EXPECT_THAT(words, HasSubstr("rdma2:gid=2"));
}

TEST_F(Findings, AGidOnAnotherSubnetThatIsRoutedIsNoErrorButAnEmptySlotIs) {
    const Fault moved(lab, "rdma2", renumberGids({foreign, tagged, untagged}),
                      renumberGids({untagged, tagged}));
    const Fault routed(lab, "rdma1", "ip route add 10.77.9.0/24 dev eth1",
                       "ip route del 10.77.9.0/24 dev eth1");
    run(ping + Words{"--device", "rxe0", "--gid", "1"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(complaints(), IsEmpty());

    lab.must("rdma2", "ip addr del " + foreign + "; sleep 0.5");
    run(ping + Words{"--device", "rxe0", "--gid", "1"});
    expect("gid-mismatch", "error", {"rdma2"});
}

TEST_F(Findings, Ipv4AgainstLinkLocalIsAMismatch) {
    run(ping + impatient + Words{"--device", "rxe0", "--gid", "1", "--on", "rdma2:gid=0"});
    EXPECT_THAT(expect("gid-mismatch", "error", {"rdma2"}), HasSubstr("fe80:"));
}

TEST_F(Findings, DifferentRailsAreAMismatch) {
    run(ping + impatient + Words{"--on", "rdma1:device=rxe0", "--on", "rdma2:device=rxe1"});
    EXPECT_THAT(expect("gid-mismatch", "error", bothNodes), HasSubstr("A pair that works"));
}

TEST_F(Findings, APortThatIsDownIsAFaultOnlyWhereItIsChosen) {
    const Fault down(lab, "rdma2", "ip link set eth1 down", portUp);
    run(ping + Words{"--device", "rxe0"});
    expect("port-down", "error", {"rdma2"});
    run(ping);
    EXPECT_THAT(complaints(), IsEmpty());
}

TEST_F(Findings, ASwitchPortThatIsDownMakesThePeerUnreachable) {
    const Fault down(lab, "workstation", "ip link set rdma2-1 down", mendLink("rdma2-1", bothNodes));
    run(ping + impatient + Words{"--device", "rxe0"});
    EXPECT_THAT(expect("unreachable", "error", bothNodes), HasSubstr("device=rxe1"));
}

TEST_F(Findings, ALinkCutInMidRunIsNotBlamedOnTheSize) {
    runInto("workstation", "ip link set rdma2-1 down", mendLink("rdma2-1", bothNodes));
    expect("unreachable", "error", bothNodes);
    EXPECT_THAT(complaints(), ElementsAre("unreachable"));
}

TEST_F(Findings, APortThatGoesDownInMidRunIsNamed) {
    runInto("rdma2", "ip link set eth1 down", portUp);
    expect("port-down", "error", {"rdma2"});
}

TEST_F(Findings, AfterAKilledSessionTheRunGoesOnAndSaysSo) {
    // The measuring process leaves its id, and its own session is found among its ancestors.
    runInto("rdma2",
            "id=$(cat /tmp/measuring); until grep -qx sshd /proc/$id/comm; do id=$(($(ps -o ppid= $id))); [ "
            "$id -gt 1 ] || exit 1; done; kill -9 $id",
            "rm /tmp/measuring", {"--on", "rdma2:setup=echo $$ >/tmp/measuring"}, "12");
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(expect("resumed", "info", bothNodes), HasSubstr("rdma2: The connection to it was lost"));
    EXPECT_TRUE(lab.nothingLeftOn(bothNodes));
}

TEST_F(Findings, AFrozenNodeIsALostNode) {
    runInto("workstation", "ip link set rdma2-0 down", mendLink("rdma2-0", bothNodes));
    expect("node-lost", "error", {"rdma2"});
    EXPECT_TRUE(lab.nothingLeftOn(bothNodes, Seconds(20)));
}

TEST_F(Findings, ASmallMtuInTheSwitchIsABlackHole) {
    const Fault small(lab, "workstation", "ip link set rdma2-1 mtu 1500", "ip link set rdma2-1 mtu 9000");
    run(impatient + Words{"--test", "verbs.send.lat", "--sizes", "1400,1500", "--iters", "10"});
    const auto words = expect("mtu-black-hole", "error", bothNodes);
    EXPECT_THAT(words, HasSubstr("MTU of 1500"));
    EXPECT_THAT(words, HasSubstr("--mtu 1024"));
}

TEST_F(Findings, OfDifferentPortMtusTheSmallerIsUsedAndNamed) {
    const Fault small(lab, "rdma2", "ip link set eth1 mtu 1500",
                      "ip link set eth1 mtu 9000; ip link set eth1.100 mtu 9000");
    run({"--test", "verbs.send.lat", "--sizes", "8K", "--iters", "10", "--device", "rxe0"});
    EXPECT_EQ(result.status, 0) << result;
    EXPECT_THAT(expect("mtu-mismatch", "warning", {"rdma2"}), HasSubstr("uses 1024 B"));
}

TEST_F(Findings, LittleLockedMemoryRefusesLargeMessagesAndCutsASweepShort) {
    const std::string limit = "prlimit --pid $(pgrep -xo sshd) --memlock=";
    const Fault little(lab, "rdma1", limit + "65536:65536", limit + "unlimited");
    run({"--test", "verbs.write.bw", "--sizes", "1M"});
    EXPECT_THAT(expect("memlock", "error", {"rdma1"}), HasSubstr("64 KiB"));
    run({"--test", "verbs.write.lat", "--iters", "5"});
    expect("memlock", "warning", {"rdma1"});
}

TEST_F(Findings, LossShowsInRetriesOnRcAndInMissingMessagesOnUd) {
    const Fault lossy(lab, "rdma1", "tc qdisc add dev eth1 root netem loss 2%", "tc qdisc del dev eth1 root");
    run({"--test", "verbs.write.bw", "--sizes", "16K", "--iters", "300", "--qp-timeout", "14"});
    EXPECT_THAT(expect("packet-loss", "warning", bothNodes), HasSubstr("rcvd_seq_err"));
    run({"--test", "verbs.send.bw", "--qp", "ud", "--sizes", "1K", "--iters", "1200"});
    EXPECT_THAT(expect("packet-loss", "warning", bothNodes), HasSubstr("never arrived"));
}

TEST_F(Findings, WritesThatHangFromOneSizeOnAreNarrowedToTheByte) {
    // Drops the first packet of each write whose length is 64 KiB or more.
    const Fault filter(
        lab, "workstation",
        "nft 'add table bridge f; add chain bridge f c { type filter hook forward priority 0; }; "
        "add rule bridge f c udp dport 4791 @th,64,8 6 @th,256,32 >= 65536 drop'",
        "nft delete table bridge f");
    run(impatient + Words{"--test", "verbs.write.lat", "--sizes", "32K,64K", "--iters", "5"});
    EXPECT_THAT(expect("stall-at-size", "error", bothNodes),
                HasSubstr("writes of 65,536 B and more never arrive; sends and TCP do"));
}

TEST_F(Findings, AnHpetClockIsSlow) {
    const std::string source = " > /sys/devices/system/clocksource/clocksource0/current_clocksource";
    const Fault slow(lab, "rdma1", "echo hpet" + source, "echo tsc" + source);
    run(ping);
    expect("slow-clock", "warning", {"rdma1"});
}

TEST_F(Findings, ANeighbourOnTheMeasuringCpuIsNoise) {
    const Fault neighbour(
        lab, "rdma1",
        "timeout 60 taskset -c 1 sh -c 'while :; do :; done' >/dev/null 2>&1 & echo $! >/run/neighbour",
        "kill $(cat /run/neighbour); rm /run/neighbour");
    run({"--test", "verbs.send.lat", "--sizes", "8", "--time", "1", "--on", "rdma1:cpu=1"});
    EXPECT_THAT(expect("noisy-core", "warning", {"rdma1"}), HasSubstr("CPU 1 of rdma1"));
}

} // namespace
} // namespace rdmascope::test
