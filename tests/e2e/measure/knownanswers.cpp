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

class KnownAnswer : public OnRdmaPair {
protected:
    // Noise only ever adds to a minimum, so a test that has not yet come near the delay is sampled further.
    void expectDelays(const std::string& tests, const Words& settings) {
        shape("delay 5ms");
        // An emulated CPU takes long to wake, so the kernel's share of the work goes to the one that polls.
        const auto steer = [](const std::string& mask) {
            return "for f in /sys/devices/virtual/workqueue/cpumask /proc/irq/*/smp_affinity; do echo " +
                   mask + " >$f; done; true";
        };
        injectOnBoth(steer("2"), steer("3"));
        auto pending = split(tests, ",");
        for (const int samples : {100, 200, 400, 800, 1600}) {
            if (pending.empty()) break;
            for (const auto& series : seriesOf(settings + Words{"--test", join(pending, ","), "--sizes", "8",
                                                                "--iters", std::to_string(samples)})) {
                const double delays = series.at("definition") == "whole operation" ? 2 : 1;
                const auto& point = series.at("points").at(0);
                EXPECT_GE(milliseconds(point, "min"), 5 * delays) << series.at("test");
                EXPECT_EQ(point.at("samples"), samples) << series.at("test");
                if (milliseconds(point, "min") <= 6.5 * delays)
                    std::erase(pending, series.at("test").get<std::string>());
                expectGranted(series);
            }
        }
        EXPECT_EQ(pending, Words{}) << "never came within 1.5 ms of each delay";
    }

    // Acknowledgements and read requests pass the queue. Behind the other direction's data they would make
    // the two directions take turns, and the two-way rate would have no known answer.
    void limitRate() {
        injectOnBoth(
            "tc qdisc add dev eth1 root handle 1: prio bands 2 priomap 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 && "
            "tc qdisc add dev eth1 parent 1:2 netem rate 20mbit && "
            "tc filter add dev eth1 parent 1: protocol ip u32 match u16 0 0xffc0 at 2 flowid 1:1",
            "tc qdisc del dev eth1 root");
    }

    void expectRates(const Words& settings) const {
        for (const auto& series : seriesOf(settings)) {
            const bool twoWay = series.at("definition") == "sum of both ways";
            EXPECT_GE(megabits(series.at("points").at(0)), twoWay ? 32 : 18) << series.at("test");
            EXPECT_LE(megabits(series.at("points").at(0)), twoWay ? 40 : 20) << series.at("test");
            expectGranted(series);
        }
    }

    void expectGranted(const nlohmann::json& series) const {
        for (const auto& [name, value] : granted)
            EXPECT_EQ(series.at("ends").at(0).at("granted").at(name), value);
    }

    std::map<std::string, std::string> granted;
};

class VerbsKnownAnswer : public KnownAnswer,
                         public testing::WithParamInterface<std::tuple<std::string, std::string>> {
protected:
    VerbsKnownAnswer() { granted = {{"qp", qp}, {"connect", connect}}; }

    std::string tests(bool latency) const {
        const auto last = qp == "rc" ? Operation::Atomic : qp == "uc" ? Operation::Write : Operation::Send;
        return testsWhere([&](const TestSpec& test) {
            return test.family == Family::Verbs && test.operation <= last &&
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
    expectRates({"--test", tests(false), "--qp", qp, "--connect", connect, "--sizes",
                 qp == "ud" ? "4K" : "64K", "--iters", qp == "ud" ? "1000" : "64"});
}

INSTANTIATE_TEST_SUITE_P(Each, VerbsKnownAnswer,
                         testing::Combine(testing::Values("rc", "uc", "ud"), testing::Values("manual", "cm")),
                         [](const auto& each) {
                             return std::get<0>(each.param) + "_" + std::get<1>(each.param);
                         });

TEST_F(KnownAnswer, TcpLatencyIsTheDelayOnTheWire) {
    expectDelays("tcp.lat", {"--iface", "eth1"});
}

TEST_F(KnownAnswer, TcpBandwidthIsTheRateOfTheWire) {
    limitRate();
    expectRates({"--test", "tcp.bw,tcp.bibw", "--iface", "eth1", "--sizes", "64K"});
}

class MpiKnownAnswer : public KnownAnswer, public testing::WithParamInterface<std::string> {
protected:
    const Words path{"--mpi-path", GetParam(), "--iface", "eth1"};
};

TEST_P(MpiKnownAnswer, EveryLatencyIsTheDelayOnTheWire) {
    expectDelays("mpi.lat,mpi.put.lat,mpi.get.lat", path);
}

// Over TCP, a rendezvous would wait in the byte stream behind the other direction's data.
TEST_P(MpiKnownAnswer, EveryBandwidthIsTheRateOfTheWire) {
    limitRate();
    const auto eager = GetParam() == "tcp" ? Words{"--mca", "btl_tcp_eager_limit=131072"} : Words{};
    expectRates(path + eager +
                Words{"--test", "mpi.bw,mpi.bibw,mpi.put.bw,mpi.get.bw", "--sizes", "64K", "--iters", "72"});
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
