// A delay or a rate on the wire is a truth that noise cannot undercut.
#include "tests/e2e/measure/pair.h"

#include <iostream>

#include "core/base/text.h"
#include "core/model/catalogue.h"

namespace rdmascope::test {
namespace {

std::string testsWhere(const std::function<bool(const TestSpec&)>& holds) {
    Words names;
    for (const auto& test : testCatalogue())
        if (holds(test)) names.emplace_back(test.name);
    return join(names, ",");
}

struct Answer {
    std::string_view test;
    std::string_view definition;
    int crossings; // of the wire, by one latency; or the directions that a bandwidth fills
};

// Written down here, and not taken from the program, which could halve a figure wrongly and label it so.
constexpr auto answers = std::to_array<Answer>({
    {"verbs.send.lat", "half round trip", 1},
    {"verbs.send.bw", "one way", 1},
    {"verbs.send.bibw", "sum of both ways", 2},
    {"verbs.write.lat", "half round trip", 1},
    {"verbs.write.bw", "one way", 1},
    {"verbs.write.bibw", "sum of both ways", 2},
    {"verbs.read.lat", "whole operation", 2},
    {"verbs.read.bw", "one way", 1},
    {"verbs.read.bibw", "sum of both ways", 2},
    {"verbs.atomic.lat", "whole operation", 2},
    {"tcp.lat", "half round trip", 1},
    {"tcp.bw", "one way", 1},
    {"tcp.bibw", "sum of both ways", 2},
    {"mpi.lat", "half round trip", 1},
    {"mpi.bw", "one way", 1},
    {"mpi.bibw", "sum of both ways", 2},
    {"mpi.put.lat", "whole operation", 2},
    {"mpi.put.bw", "one way", 1},
    {"mpi.get.lat", "whole operation", 2},
    {"mpi.get.bw", "one way", 1},
    {"mpi.barrier.lat", "until the last rank", 1},
    {"mpi.bcast.lat", "until the last rank", 1},
    {"mpi.allreduce.lat", "until the last rank", 1},
    {"mpi.alltoall.lat", "until the last rank", 1},
});

Answer answerFor(const std::string& test) {
    const auto found = std::ranges::find(answers, test, &Answer::test);
    if (found == answers.end()) throw std::logic_error(test + " has no known answer");
    return *found;
}

std::string testsOf(TransportId transport, bool latency) {
    return testsWhere([&](const TestSpec& test) {
        return test.transport == transport && (test.metric == Metric::Latency) == latency;
    });
}

class KnownAnswer : public OnRdmaPair {
protected:
    // Noise only ever adds, so a test that has not yet come near the delay is sampled further. `special` is
    // the answer for one test, where the settings change it.
    void expectDelays(const std::string& tests, const Words& settings, std::optional<Answer> special = {}) {
        shape("delay 5ms");
        // An emulated CPU takes long to wake, so the kernel's share of the work goes to the one that polls.
        const auto steer = [](const std::string& mask) {
            return "for f in /sys/devices/virtual/workqueue/cpumask /proc/irq/*/smp_affinity; do echo " +
                   mask + " >$f; done; true";
        };
        injectOnBoth(steer("2"), steer("3"));
        auto pending = split(tests, ",");
        for (const int samples : {40, 80, 160, 320}) {
            if (pending.empty()) break;
            for (const auto& series : seriesOf(settings + Words{"--test", join(pending, ","), "--sizes", "8",
                                                                "--iters", std::to_string(samples)})) {
                const std::string test = series.at("test");
                const auto answer = special && special->test == test ? *special : answerFor(test);
                const auto& point = series.at("points").at(0);
                const double least = milliseconds(point, "min") / answer.crossings;
                const double median = milliseconds(point, "median") / answer.crossings;
                std::cout << test << ": least " << least << " ms, median " << median << " ms a crossing\n";
                EXPECT_EQ(series.at("definition"), answer.definition) << test;
                EXPECT_GE(least, 5) << test;
                EXPECT_GE(median, least) << test;
                EXPECT_EQ(point.at("samples"), samples) << test;
                if (least <= 6.5 && median <= 7.5) std::erase(pending, test);
                expectGranted(series);
            }
        }
        EXPECT_EQ(pending, Words{}) << "never came within 1.5 ms of each delay, with a median within 2.5 ms";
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

    // A pause of an emulated CPU only ever lowers a rate, so a test that fell short is measured again.
    void expectRates(const std::string& tests, const Words& settings) const {
        auto pending = split(tests, ",");
        for (int attempt = 0; attempt < 3 && !pending.empty(); ++attempt)
            for (const auto& series : seriesOf(settings + Words{"--test", join(pending, ",")})) {
                const std::string test = series.at("test");
                const auto answer = answerFor(test);
                const double rate = megabits(series.at("points").at(0)) / answer.crossings;
                std::cout << test << ": " << rate << " Mb/s each way\n";
                EXPECT_EQ(series.at("definition"), answer.definition) << test;
                EXPECT_LE(rate, 20) << test;
                if (rate >= (answer.crossings == 2 ? 16 : 18)) std::erase(pending, test);
                expectGranted(series);
            }
        EXPECT_EQ(pending, Words{}) << "never reached 18 Mb/s, or 16 Mb/s each way";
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
