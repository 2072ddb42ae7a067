// Every test of the catalogue against a known answer, on Soft-RoCE and TCP.
#include "tests/e2e/measure/knownanswer.h"

namespace rdmascope::test {
namespace {

class VerbsKnownAnswer : public KnownAnswer,
                         public testing::WithParamInterface<std::tuple<std::string, std::string>> {
protected:
    VerbsKnownAnswer() { granted = {{"qp", qp}, {"connect", connect}, {"post-api", "wr"}}; }

    std::string tests(bool latency) const {
        const auto last = qp == "rc" ? Operation::Atomic : qp == "uc" ? Operation::Write : Operation::Send;
        return testsWhere([&](const TestSpec& test) {
            return test.transport == TransportId::Verbs && test.operation <= last &&
                   (test.metric == Metric::Latency) == latency;
        });
    }

    const std::string qp = std::get<0>(GetParam());
    const std::string connect = std::get<1>(GetParam());
};

TEST_P(VerbsKnownAnswer, EveryLatencyIsTheDelayOnTheWire) {
    expectDelays(tests(true), {"--qp", qp, "--connect", connect});
}

TEST_P(VerbsKnownAnswer, EveryBandwidthIsTheRateOfTheWire) {
    limitRate();
    expectRates(tests(false), {"--qp", qp, "--connect", connect, "--sizes", qp == "ud" ? "4K" : "64K",
                               "--iters", qp == "ud" ? "1000" : "64"});
}

INSTANTIATE_TEST_SUITE_P(Each, VerbsKnownAnswer,
                         testing::Combine(testing::Values("rc", "uc", "ud"), testing::Values("manual", "cm")),
                         [](const auto& each) {
                             return std::get<0>(each.param) + "_" + std::get<1>(each.param);
                         });

// The tests above post through ibv_wr_*, which Soft-RoCE has.
TEST_F(KnownAnswer, PostSendTakesTheDelayOnTheWireToo) {
    granted = {{"post-api", "post-send"}};
    expectDelays(testsOf(TransportId::Verbs, true), {"--post-api", "post-send"});
}

TEST_F(KnownAnswer, PostSendTakesTheRateOfTheWireToo) {
    granted = {{"post-api", "post-send"}};
    limitRate();
    expectRates("verbs.write.bw", {"--post-api", "post-send", "--sizes", "64K", "--iters", "64"});
}

TEST_F(KnownAnswer, TcpLatencyIsTheDelayOnTheWire) {
    expectDelays(testsOf(TransportId::Tcp, true), {"--iface", "eth1"});
}

TEST_F(KnownAnswer, TcpBandwidthIsTheRateOfTheWire) {
    limitRate();
    expectRates(testsOf(TransportId::Tcp, false), {"--iface", "eth1", "--sizes", "64K"});
}

class MpiKnownAnswer : public KnownAnswer, public testing::WithParamInterface<std::string> {
protected:
    const Words path{"--mpi-path", GetParam(), "--iface", "eth1"};
};

TEST_P(MpiKnownAnswer, EveryLatencyIsTheDelayOnTheWire) {
    // Over libfabric, the target confirms the flush only once its own send of the data is acknowledged.
    const Answer getOverOfi{"mpi.get.lat", "whole operation", 4};
    expectDelays(testsOf(TransportId::Mpi, true), path,
                 GetParam() == "ofi" ? std::optional(getOverOfi) : std::nullopt);
}

// Over TCP, a rendezvous would wait in the byte stream behind the other direction's data.
TEST_P(MpiKnownAnswer, EveryBandwidthIsTheRateOfTheWire) {
    limitRate();
    const auto eager = GetParam() == "tcp" ? Words{"--mca", "btl_tcp_eager_limit=131072"} : Words{};
    expectRates(testsOf(TransportId::Mpi, false), path + eager + Words{"--sizes", "64K", "--iters", "72"});
}

INSTANTIATE_TEST_SUITE_P(Each, MpiKnownAnswer, testing::Values("tcp", "ucx", "ofi"),
                         [](const auto& each) { return each.param; });

TEST_F(KnownAnswer, MpisRendezvousOverTcpIsTheRateOfTheWire) {
    limitRate();
    expectRates("mpi.bw", {"--mpi-path", "tcp", "--iface", "eth1", "--sizes", "256K", "--iters", "24"});
}

class Synchronization : public KnownAnswer,
                        public testing::WithParamInterface<std::tuple<std::string, std::string, int>> {};

TEST_P(Synchronization, IsHalvedAndTakesAWholeNumberOfCrossings) {
    const auto& [test, sync, crossings] = GetParam();
    expectDelays(test, {"--mpi-path", "tcp", "--iface", "eth1", "--sync", sync},
                 Answer{test, "half round trip", crossings});
}

INSTANTIATE_TEST_SUITE_P(
    Each, Synchronization,
    testing::Values(std::tuple("mpi.put.lat", "fence", 3), std::tuple("mpi.get.lat", "fence", 4),
                    std::tuple("mpi.put.lat", "pscw", 1), std::tuple("mpi.get.lat", "pscw", 3)),
    [](const auto& each) { return std::get<0>(each.param).substr(4, 3) + "_" + std::get<1>(each.param); });

TEST_F(KnownAnswer, ATrafficClassReachesTheWire) {
    injectOnBoth(
        "tc qdisc add dev eth1 root handle 1: prio bands 2 priomap 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 && "
        "tc qdisc add dev eth1 parent 1:2 netem delay 5ms && "
        "tc filter add dev eth1 parent 1: protocol all u32 match ip dsfield 0x68 0xfc flowid 1:2",
        "tc qdisc del dev eth1 root");
    const Words common{"--sizes", "8", "--iters", "60", "--rounds", "1", "--vary", "tclass=0,104"};
    for (const auto& more :
         {Words{"--test", "verbs.send.lat,tcp.lat"}, Words{"--test", "verbs.send.lat", "--connect", "cm"},
          Words{"--test", "verbs.send.lat", "--qp", "ud"}})
        for (const auto& series : seriesOf(common + more))
            EXPECT_EQ(milliseconds(series.at("points").at(0), "min") >= 5,
                      series.at("variant").at("tclass") == "104")
                << series;
}

} // namespace
} // namespace rdmascope::test
