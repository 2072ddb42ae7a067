// Slow is not hung, and a slow path still gets enough samples.
#include "tests/e2e/measure/pair.h"

namespace rdmascope::test {
namespace {

class SlowWire : public OnTheLab {
protected:
    void slowDown(const std::string& port) {
        inject("workstation", "tc qdisc add dev " + port + " root tbf rate 5mbit burst 16k latency 50ms",
               "tc qdisc del dev " + port + " root");
    }
};

// 1 MiB takes 1.7 s at 5 Mb/s.
TEST_F(SlowWire, AMessageThatOutlastsTheTimeoutIsNoStall) {
    slowDown("host2-1");
    const auto outcome =
        workstation.json({"run", "host1,host2", "--test", "tcp.lat,mpi.lat,mpi.put.lat", "--iface", "eth1",
                          "--sizes", "1M", "--iters", "1", "--timeout", "0.8"});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    for (const auto& series : outcome.json.at("series"))
        EXPECT_GT(milliseconds(series.at("points").at(0), "min"), 800) << series.at("test");
}

// The first rank has long sent its part, and has only the others' word for it.
TEST_F(SlowWire, ACollectiveEndsWhenTheSlowestNodeHasItsData) {
    slowDown("host4-1");
    const auto outcome = workstation.json({"run", "host[1-4]", "--test", "mpi.bcast.lat", "--iface", "eth1",
                                           "--sizes", "1M", "--iters", "1", "--timeout", "1"});
    ASSERT_EQ(outcome.status, 0) << outcome.errors;
    const double took = milliseconds(outcome.json.at("series").at(0).at("points").at(0), "min");
    EXPECT_GT(took, 1650);
    EXPECT_LT(took, 2500);
}

using SlowRdma = OnRdmaPair;

TEST_F(SlowRdma, AMessageThatOutlastsTheTimeoutIsNoStall) {
    shape("rate 10mbit");
    for (const auto& settings : {Words{"--test", "verbs.read.lat"}, Words{"--test", "verbs.write.bw"},
                                 Words{"--test", "mpi.put.lat", "--mpi-path", "ucx"}})
        seriesOf(settings + Words{"--sizes", "3M", "--iters", "1", "--timeout", "1.5", "--diagnose=off"});
}

TEST_F(SlowRdma, ByDefaultTheSmallestSizeGetsThirtySamples) {
    shape("delay 30ms");
    const auto series = seriesOf({"--test", "verbs.send.lat", "--sizes", "8..256"}).at(0);
    EXPECT_GE(series.at("points").front().at("samples"), 30);
    EXPECT_LT(series.at("points").back().at("samples"), 30);
}

} // namespace
} // namespace rdmascope::test
