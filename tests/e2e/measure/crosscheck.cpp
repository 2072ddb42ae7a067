// Our figures beside those of the nodes' own perftest.
#include "tests/e2e/measure/pair.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

using testing::HasSubstr;

class Crosscheck : public OnRdmaPair {};

TEST_F(Crosscheck, PerftestTakesTheSameWireAsWeDo) {
    injectOnBoth("tc qdisc add dev eth2 root netem delay 5ms", "tc qdisc del dev eth2 root");
    const auto series = seriesOf({"--preset", "crosscheck", "--test", "verbs.send.lat", "--device", "rxe1",
                                  "--sizes", "8", "--iters", "30", "--rounds", "2"});
    ASSERT_EQ(series.size(), 2);
    EXPECT_EQ(series[0].at("variant").at("name"), "perftest/OSU");
    EXPECT_EQ(series[1].at("variant").at("name"), "rdmascope");
    for (const auto& one : series) {
        EXPECT_EQ(one.at("points").at(0).at("samples"), 30);
        EXPECT_GE(milliseconds(one.at("points").at(0), "median"), 5);
        EXPECT_LE(milliseconds(one.at("points").at(0), "min"),
                  milliseconds(one.at("points").at(0), "median"));
        EXPECT_GE(milliseconds(one.at("points").at(0), "max"),
                  milliseconds(one.at("points").at(0), "median"));
    }
}

TEST_F(Crosscheck, PerftestsRateIsThatOfTheWire) {
    injectOnBoth("tc qdisc add dev eth1 root netem rate 14mbit", "tc qdisc del dev eth1 root");
    const auto series = seriesOf({"--tool", "reference", "--test", "verbs.write.bw", "--sizes", "16K",
                                  "--iters", "200", "--post-list", "7"});
    EXPECT_EQ(series.at(0).at("points").at(0).at("samples"), 203);
    const double rate = megabits(series.at(0).at("points").at(0));
    EXPECT_LE(rate, 14);
    EXPECT_NE(rate, 10) << "as it prints it, 0.01 Gb/s";
}

TEST_F(Crosscheck, PerftestRunsOnInfinibandThatHasNoIpAddressInThePartitionThatWorks) {
    const Hardware hardware(lab, {"infiniband", "0x7fff,0x8001", "0x7fff,0x8003,0x8001"});
    const auto series =
        seriesOf({"--tool", "reference", "--test", "verbs.send.lat", "--sizes", "8", "--iters", "10"});
    EXPECT_EQ(series.at(0).at("points").at(0).at("samples"), 10);
}

TEST_F(Crosscheck, ThePrintedPerftestCommandsRunAsTheyAre) {
    const auto series =
        seriesOf({"--test", "verbs.send.lat", "--gid", "vlan:100", "--sizes", "8", "--iters", "20"}).at(0);
    Child server(lab.command({"ssh", "rdma2", series.at("peer_server_command")}));
    ASSERT_TRUE(eventually([&] { return lab.must("rdma2", "ss -ltn").find(":18515") != std::string::npos; },
                           Seconds(30)));
    const auto client = lab.run({"ssh", "rdma1", series.at("peer_command")});
    EXPECT_EQ(client.status, 0) << client;
    EXPECT_THAT(client.output, testing::ContainsRegex("\n 8 +20 "));
    EXPECT_EQ(server.wait().status, 0);
}

// A script stands in for OSU, which Debian lacks. It prints one row, as osu_latency 7.4 does.
TEST_F(Crosscheck, OsuRunsUnderOurMpirunAndItsFigureIsTheBaseline) {
    const std::string script = R"(mkdir ~bench/osu && cd ~bench/osu && cat >osu_latency <<'END'
#!/bin/sh
[ $OMPI_COMM_WORLD_RANK != 0 ] || printf '# OSU MPI Latency Test v7.4\n# Size       Avg Latency(us)\n8  900000.00\n'
END
chmod 755 osu_latency)";
    for (const auto* node : {"host1", "host2"}) inject(node, script, "rm -r ~bench/osu");
    const auto outcome = workstation.run({"run", "host1,host2", "--preset", "crosscheck", "--sizes", "8",
                                          "--iters", "90", "--setup", "PATH=$PATH:$HOME/osu"});
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    EXPECT_THAT(outcome.output,
                testing::ContainsRegex("mpi.lat +mean, half round trip +8 B +900 ms .* better"));
    EXPECT_THAT(outcome.output, HasSubstr("The ratio is rdmascope over perftest/OSU"));
}

TEST_F(Crosscheck, AProgramThatANodeLacksIsNamed) {
    inject("rdma2", "mount --bind /dev/null /usr/bin/ib_send_lat", "umount /usr/bin/ib_send_lat");
    const auto outcome =
        workstation.run({"run", "rdma1,rdma2", "--preset", "crosscheck", "--test", "verbs.send.lat",
                         "--sizes", "8", "--iters", "10", "--rounds", "1"});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.errors, HasSubstr("rdma2: ib_send_lat is not on its PATH"));
    EXPECT_THAT(outcome.output, testing::Not(testing::ContainsRegex("better\n")));
}

} // namespace
} // namespace rdmascope::test
