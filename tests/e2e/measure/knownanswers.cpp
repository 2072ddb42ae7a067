// A delay or a rate on the wire is a truth that noise cannot undercut.
#include "tests/e2e/measure/pair.h"

#include "core/model/catalogue.h"
#include "core/model/text.h"

namespace rdmascope::test {
namespace {

std::string testsWhere(const std::function<bool(const TestSpec&)>& holds) {
    Words names;
    for (const auto& test : testCatalogue())
        if (holds(test)) names.emplace_back(test.name);
    return join(names, ",");
}

void expectDelays(const nlohmann::json& all, std::uint64_t samples) {
    for (const auto& series : all) {
        SCOPED_TRACE(series.at("test").dump() + series.at("variant").dump());
        const double delays = series.at("definition") == "whole operation" ? 2 : 1;
        const auto& point = series.at("points").at(0);
        EXPECT_GE(milliseconds(point, "min"), 5 * delays);
        EXPECT_LE(milliseconds(point, "min"), 6.5 * delays);
        EXPECT_EQ(point.at("samples"), samples);
    }
}

// Acknowledgements share the wire with two-way traffic.
void expectRates(const nlohmann::json& all) {
    for (const auto& series : all) {
        SCOPED_TRACE(series.at("test").dump() + series.at("variant").dump());
        const bool twoWay = series.at("definition") == "sum of both ways";
        EXPECT_GE(megabits(series.at("points").at(0)), twoWay ? 32 : 18);
        EXPECT_LE(megabits(series.at("points").at(0)), twoWay ? 40 : 20);
    }
}

class VerbsKnownAnswer : public OnRdmaPair,
                         public testing::WithParamInterface<std::tuple<std::string, std::string>> {
protected:
    nlohmann::json measureAll(bool latency, const Words& more) const {
        const auto& [qp, connect] = GetParam();
        const auto last = qp == "rc" ? Operation::Atomic : qp == "uc" ? Operation::Write : Operation::Send;
        const auto tests = testsWhere([&](const TestSpec& test) {
            return test.family == Family::Verbs && test.operation <= last &&
                   (test.metric == Metric::Latency) == latency;
        });
        auto all = seriesOf(Words{"--test", tests, "--qp", qp, "--connect", connect} + more);
        for (const auto& series : all) {
            EXPECT_EQ(series.at("ends").at(0).at("granted").at("qp"), qp);
            EXPECT_EQ(series.at("ends").at(0).at("granted").at("connect"), connect);
        }
        return all;
    }
};

TEST_P(VerbsKnownAnswer, EveryLatencyIsTheDelayOnTheWire) {
    shape("delay 5ms");
    expectDelays(measureAll(true, {"--sizes", "8", "--iters", "120"}), 120);
}

TEST_P(VerbsKnownAnswer, EveryBandwidthIsTheRateOfTheWire) {
    shape("rate 20mbit");
    expectRates(measureAll(false, {"--sizes", std::get<0>(GetParam()) == "ud" ? "4K" : "64K", "--iters",
                                   std::get<0>(GetParam()) == "ud" ? "800" : "50"}));
}

INSTANTIATE_TEST_SUITE_P(Each, VerbsKnownAnswer,
                         testing::Combine(testing::Values("rc", "uc", "ud"), testing::Values("manual", "cm")),
                         [](const auto& each) {
                             return std::get<0>(each.param) + "_" + std::get<1>(each.param);
                         });

using KnownAnswer = OnRdmaPair;

TEST_F(KnownAnswer, TcpLatencyIsTheDelayOnTheWire) {
    shape("delay 5ms");
    expectDelays(seriesOf({"--test", "tcp.lat", "--iface", "eth1", "--sizes", "8", "--iters", "120"}), 120);
}

TEST_F(KnownAnswer, TcpBandwidthIsTheRateOfTheWire) {
    shape("rate 20mbit");
    expectRates(
        seriesOf({"--test", "tcp.bw,tcp.bibw", "--iface", "eth1", "--sizes", "64K", "--iters", "80"}));
}

class MpiKnownAnswer : public OnRdmaPair, public testing::WithParamInterface<std::string> {
protected:
    nlohmann::json measureAll(bool latency, const Words& more) const {
        const auto tests = testsWhere([&](const TestSpec& test) {
            return test.family == Family::Mpi && !test.isCollective() &&
                   (test.metric == Metric::Latency) == latency;
        });
        return seriesOf(Words{"--test", tests, "--mpi-path", GetParam(), "--iface", "eth1"} + more);
    }
};

TEST_P(MpiKnownAnswer, EveryLatencyIsTheDelayOnTheWire) {
    shape("delay 5ms");
    expectDelays(measureAll(true, {"--sizes", "8", "--iters", "120"}), 120);
}

TEST_P(MpiKnownAnswer, EveryBandwidthIsTheRateOfTheWire) {
    shape("rate 20mbit");
    expectRates(measureAll(false, {"--sizes", "64K", "--iters", "72"}));
}

INSTANTIATE_TEST_SUITE_P(Each, MpiKnownAnswer, testing::Values("tcp", "ucx"),
                         [](const auto& each) { return each.param; });

TEST_F(KnownAnswer, FenceAndPscwAreHalvedAndNeverUnderTheDelay) {
    shape("delay 5ms");
    for (const auto& series :
         seriesOf({"--test", "mpi.put.lat,mpi.get.lat", "--mpi-path", "tcp", "--iface", "eth1", "--sizes",
                   "8", "--iters", "10", "--rounds", "1", "--vary", "sync=fence,pscw"})) {
        EXPECT_EQ(series.at("definition"), "half round trip");
        EXPECT_GE(milliseconds(series.at("points").at(0), "min"), 5);
    }
}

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
