// Each failure ends in time, says what is true, keeps what was measured, and leaves nothing running.
#include "tests/e2e/measure/pair.h"

#include <csignal>
#include <random>
#include <thread>

namespace rdmascope::test {
namespace {

class Failing : public OnTheLab {
protected:
    Words longRun(const std::string& test) const {
        return workstation.command({"run", "host1,host2", "--test", test, "--iface", "eth1", "--sizes",
                                    "8,1K", "--time", "60", "--timeout", "1", "--diagnose=off", "-o", file,
                                    "--force"});
    }

    // Signals the node's oldest process whose command line matches.
    void signalOn(const std::string& node, const std::string& signal, const std::string& pattern) const {
        lab.must(node, "kill -" + signal + " $(pgrep -u bench " + pattern + ")");
    }

    void expectKept(const std::string& status) const {
        const auto stored = workstation.json({"show", file}).json;
        EXPECT_EQ(stored.at("status"), status);
        EXPECT_FALSE(stored.at("series").at(0).at("points").empty());
        EXPECT_TRUE(lab.nothingLeftOn({"host1", "host2"}));
    }

    // Starts a long run, strikes once it measures, and gives its outcome.
    Outcome struck(const std::string& test, const std::function<void(Child&)>& strike) const {
        std::filesystem::remove(file);
        Child run(longRun(test));
        EXPECT_TRUE(startsMeasuring(file));
        strike(run);
        return run.wait(Seconds(25));
    }

    const std::string file = workstation.scratch.file("struck.rdmarun");
};

TEST_F(Failing, AChoiceThatDoesNotExistListsThoseThatDo) {
    const auto refusal = [&](const Words& settings) {
        auto outcome = workstation.run(Words{"run", "rdma1,rdma2"} + settings);
        EXPECT_EQ(outcome.status, 1) << outcome;
        return outcome;
    };
    const auto gid = refusal({"--on", "rdma2:gid=9", "--diagnose=off"});
    EXPECT_TRUE(mentions(gid, "rdma2: No GID matches 9") &&
                mentions(gid, "10.77.100.2 · RoCE v2 · VLAN 100 (index 2)"))
        << gid;
    const auto cpu = refusal({"--on", "rdma1:cpu=17"});
    EXPECT_TRUE(mentions(cpu, "rdma1: CPU 17") && mentions(cpu, "0-1")) << cpu;
    const auto device = refusal({"--device", "mlx5_0"});
    EXPECT_TRUE(mentions(device, "no RDMA port mlx5_0") && mentions(device, "rxe1:1")) << device;
}

TEST_F(Failing, ANodeWithoutRdmaSaysWhyAndStillDoesTcp) {
    const auto verbs = workstation.run({"run", "rdma1,host1", "--test", "verbs.send.lat"});
    EXPECT_TRUE(verbs.status == 1 && mentions(verbs, "host1: The kernel has no RDMA support")) << verbs;
    const auto usual = workstation.json({"run", "rdma1,host1", "--sizes", "8", "--iters", "10"});
    EXPECT_EQ(usual.status, 0) << usual;
    EXPECT_EQ(usual.json.at("series").at(0).at("test"), "tcp.lat");
}

TEST_F(Failing, AnInterfaceThatIsDownIsNamedWithThoseThatAreUp) {
    inject("host2", "ip link set eth2 down", "ip link set eth2 up");
    const auto outcome = workstation.run({"run", "host1,host2", "--iface", "eth2"});
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "host2: Interface eth2 is down") &&
                mentions(outcome, "eth1 · up"))
        << outcome;
}

TEST_F(Failing, APeerThatNeverAnswersIsGivenUp) {
    inject("host2",
           "nft 'add table inet f; add chain inet f c { type filter hook input priority 0; }; add rule inet "
           "f c iifname eth1 drop'",
           "nft delete table inet f");
    const auto outcome = workstation.json(
        {"run", "host1,host2", "--test", "tcp.lat", "--iface", "eth1", "--timeout", "1"}, Seconds(20));
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "to host2 at 10.77.1.12")) << outcome;
    EXPECT_TRUE(hasFinding(outcome.json, "unreachable"));
}

TEST_F(Failing, CtrlCKeepsWhatWasMeasured) {
    for (const auto* test : {"tcp.lat", "mpi.lat"}) {
        EXPECT_EQ(struck(test, [](Child& run) { run.signal(SIGINT); }).status, 1);
        expectKept("cancelled");
    }
}

TEST_F(Failing, AStoppedJobLeavesNoSharedMemoryBehind) {
    const PrivateLab fresh(1);
    Child run(Workstation(fresh).command({"run", "host1", "--test", "mpi.lat", "--time", "60", "-o", file}));
    ASSERT_TRUE(startsMeasuring(file));
    EXPECT_NE(fresh.must("host1", "find /dev/shm -name '*_segment*'"), "");
    run.signal(SIGKILL);
    EXPECT_TRUE(eventually([&] { return fresh.must("host1", "find /dev/shm /tmp -mindepth 1").empty(); }));
}

TEST_F(Failing, AControllerKilledAtAnyMomentLeavesNothingRunning) {
    std::mt19937 random(1);
    for (int attempt = 0; attempt < 6; ++attempt) {
        Child run(longRun(attempt % 2 == 0 ? "mpi.lat" : "tcp.bw"));
        std::this_thread::sleep_for(std::chrono::milliseconds(random() % 1200));
        run.signal(SIGKILL);
        run.wait();
        EXPECT_TRUE(lab.nothingLeftOn({"host1", "host2"}));
    }
    struck("mpi.lat", [](Child& run) { run.signal(SIGKILL); });
    expectKept("partial");
}

TEST_F(Failing, CtrlCKeepsTheVisitInProgressOfAWeekLongTest) {
    for (const auto* test : {"tcp.lat", "mpi.bw"}) {
        std::filesystem::remove(file);
        Child run(workstation.command(
            {"run", "host1,host2", "--test", test, "--sizes", "8", "--time", "604800", "-o", file}));
        ASSERT_TRUE(startsMeasuring(file));
        std::this_thread::sleep_for(std::chrono::seconds(3));
        run.signal(SIGINT);
        EXPECT_EQ(run.wait(Seconds(25)).status, 1);
        EXPECT_GT(workstation.json({"show", file}).json.at("series").at(0).at("points").at(0).at("seconds"),
                  2);
    }
}

TEST_F(Failing, AKilledRankIsBlamedOnItsOwnNode) {
    for (const auto* test : {"mpi.lat", "mpi.allreduce.lat"}) {
        const auto outcome = struck(test, [&](Child&) { signalOn("host2", "KILL", "-x rdmascope-mpi-a"); });
        EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "host2: An MPI rank was killed by signal 9"))
            << outcome;
        expectKept("partial");
    }
}

TEST_F(Failing, AFrozenProcessIsNamedAndNotTheNetwork) {
    for (const std::string node : {"host1", "host2"})
        for (const auto& [test, process] :
             {std::pair{"tcp.lat", "-f 'rdmascope-agent job'"}, {"mpi.lat", "-x rdmascope-mpi-a"}}) {
            const std::string pattern = process;
            const auto outcome = struck(test, [&](Child&) { signalOn(node, "STOP", pattern); });
            EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "rdmascope: " + node + ": ") &&
                        mentions(outcome, "is frozen"))
                << outcome;
            expectKept("partial");
        }
}

TEST_F(Failing, AFrozenAgentEndsWithItsWorkersWhenTheControllerDoes) {
    struck("tcp.lat", [&](Child& run) {
        signalOn("host2", "STOP", "-of 'rdmascope-agent serve$'");
        run.signal(SIGKILL);
    });
    expectKept("partial");
}

TEST_F(Failing, ACutLinkInACollectiveIsBlamedOnItsOwnNode) {
    Child run(workstation.command({"run", "host[1-4]", "--test", "mpi.allreduce.lat", "--mpi-path", "tcp",
                                   "--iface", "eth1", "--sizes", "8", "--time", "60", "--timeout", "1", "-o",
                                   file, "--json"}));
    ASSERT_TRUE(startsMeasuring(file));
    inject("workstation", "ip link set host2-1 down",
           mendLink("host2-1", {"host1", "host2", "host3", "host4"}));
    const auto findings = nlohmann::json::parse(run.wait().output).at("findings");
    EXPECT_EQ(findings.at(0).at("nodes"), Words{"host2"}) << findings;
}

TEST_F(Failing, AKilledAgentIsNamedAndTakesItsJobsWithIt) {
    for (const auto* test : {"tcp.lat", "mpi.lat"}) {
        const auto outcome =
            struck(test, [&](Child&) { signalOn("host2", "KILL", "-of 'rdmascope-agent serve$'"); });
        EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "host2: Its agent ended")) << outcome;
        expectKept("partial");
    }
}

TEST_F(Failing, AKilledPeerIsNamedAndNotTheNetwork) {
    const auto outcome =
        struck("tcp.lat", [&](Child&) { signalOn("host2", "KILL", "-f 'rdmascope-agent job'"); });
    EXPECT_TRUE(outcome.status == 1 &&
                mentions(outcome, "host2: The measuring process was killed by signal 9"))
        << outcome;
    expectKept("partial");
}

TEST_F(Failing, AKilledMpirunIsNamed) {
    const auto outcome = struck("mpi.lat", [&](Child&) { signalOn("host1", "KILL", "-x mpirun"); });
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "host1: mpirun was killed by signal 9")) << outcome;
    expectKept("partial");
}

TEST_F(Failing, ACutLinkStallsAtASize) {
    const auto outcome = struck("tcp.lat", [&](Child&) {
        inject("workstation", "ip link set host2-1 down",
               mendLink("host2-1", {"host1", "host2", "host3", "host4"}));
    });
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "Nothing arrived for 1 s")) << outcome;
    expectKept("partial");
}

TEST_F(Failing, AFrozenNodeIsNamed) {
    const auto outcome = struck("tcp.lat", [&](Child&) {
        inject("workstation", "ip link set host2-0 down", mendLink("host2-0", {"host1", "host2"}));
    });
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "host2: Its agent has not answered")) << outcome;
    TearDown();
    expectKept("partial");
}

TEST_F(Failing, AFullDiskEndsTheRunAndWhatFittedOpens) {
    const auto disk = workstation.scratch.file("disk"), copy = workstation.scratch.file("copy.rdmarun");
    const auto outcome = execute(
        Words{
            "unshare", "-m", "sh", "-c",
            R"(d=$1 c=$2; shift 2; mkdir "$d" && mount -t tmpfs -o size=48k full "$d" && "$@" -o "$d/r"; s=$?; cp "$d/r" "$c"; exit $s)",
            "sh", disk, copy} +
            workstation.command({"run", "host1,host2", "--time", "30"}),
        {}, Seconds(25));
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "No space left on device")) << outcome;
    EXPECT_FALSE(workstation.json({"show", copy}).json.at("series").at(0).at("points").empty());
    EXPECT_TRUE(lab.nothingLeftOn({"host1", "host2"}));
}

TEST_F(Failing, TwoControllersShareTheNodes) {
    const Words run{"run", "host1,host2", "--test", "tcp.lat,mpi.lat", "--sizes", "8", "--iters", "50"};
    Child first(workstation.command(run)), second(workstation.command(run));
    for (auto* each : {&first, &second}) {
        const auto outcome = each->wait();
        EXPECT_EQ(outcome.status, 0) << outcome;
    }
    EXPECT_TRUE(lab.nothingLeftOn({"host1", "host2"}));
}

TEST_F(Failing, ThePayloadCheckCatchesOneWrongByte) {
    // Between veth devices nothing checks TCP's checksum, so the damage reaches the program.
    inject("workstation",
           "nft 'add table bridge f; add chain bridge f c { type filter hook forward priority 0; }; "
           "add rule bridge f c ip daddr 10.77.1.12 ip protocol tcp ip length 1052 numgen inc mod 100000 == "
           "50 @th,4256,8 set 0'",
           "nft delete table bridge f");
    const auto outcome = workstation.run({"run", "host1,host2", "--test", "tcp.lat", "--iface", "eth1",
                                          "--sizes", "1000", "--iters", "200", "--verify"});
    EXPECT_TRUE(outcome.status == 1 &&
                mentions(outcome, "host2: Byte 500 of a message of 1,000 B arrived as 0x00"))
        << outcome;
}

} // namespace
} // namespace rdmascope::test
