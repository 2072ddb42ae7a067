// The marks of a matrix, and those of --require.
#include "core/analysis/matrix.h"
#include "core/analysis/requirements.h"
#include "tests/unit/analysis/facts.h"

#include <gmock/gmock.h>

#include <random>

namespace rdmascope::facts {
namespace {

using testing::ElementsAre;

auto slowCount(const Run& run) {
    return std::ranges::count_if(matricesOf(run).at(0).cells, &MatrixCell::slow);
}

std::vector<bool> metMarks(Run run, const std::string& requirement) {
    set(run.plan.settings, "require", requirement);
    std::vector<bool> met;
    for (const auto& check : checkRequirements(run)) met.push_back(check.met);
    return met;
}

TEST(Marks, MayNameTheirTestAndSizeOrCountLosses) {
    auto run = pair();
    run.series.push_back(series("tcp.lat", run.nodes[0], run.nodes[1]));
    EXPECT_THAT(metMarks(run, "median<1.8us"), ElementsAre(true, true));
    EXPECT_THAT(metMarks(run, "TCP.LAT:median<1.8us@1K"), ElementsAre(false));
    EXPECT_THAT(metMarks(run, "lost=0"), ElementsAre(true, true));
    run.series[0].points.back().lost = 1;
    EXPECT_THAT(metMarks(run, "lost=0"), ElementsAre(false, true));
    EXPECT_THAT(metMarks(run, "lost=0@8"), ElementsAre(true, true));
    for (const auto* nonsense : {"tcp.bw:median<1us", "tcp.lot:median<1us", "median<1us@", "lost=3"})
        EXPECT_FALSE(Settings().set(key::require, nonsense)) << nonsense;
}

TEST(Matrix, NeedsMoreThanTwoPairsAndKeepsThePlansOrder) {
    EXPECT_TRUE(matricesOf(cluster("tcp.bw", 2, [](int, int) { return 9; })).empty());
    auto run = cluster("tcp.bw", 3, [](int from, int) { return from; });
    std::ranges::reverse(run.series);
    const auto matrix = matricesOf(run).at(0);
    EXPECT_EQ(matrix.nodes, run.plan.nodes);
    for (const auto& cell : matrix.cells)
        EXPECT_NEAR(Rate{cell.value.value()}.gigabits(), static_cast<double>(cell.from + 1), 1e-6);
}

TEST(Matrix, AmongEvenPairsClusterKitsMarksHold) {
    const auto oneAt = [](const char* test, double usual, double odd) {
        return slowCount(
            cluster(test, 6, [=](int from, int to) { return from == 1 && to == 2 ? odd : usual; }));
    };
    EXPECT_EQ(oneAt("verbs.write.bw", 100, 94), 0);
    EXPECT_EQ(oneAt("verbs.write.bw", 100, 92), 1);
    EXPECT_EQ(oneAt("verbs.send.lat", 1000, 2050), 0);
    EXPECT_EQ(oneAt("verbs.send.lat", 1000, 2150), 1);
}

TEST(Matrix, AmongScatteredPairsOnlyTheThrottledNodeIsSlow) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> healthy(3.5, 6);
        EXPECT_EQ(
            slowCount(cluster("tcp.bw", 8, [&](int, int to) { return to == 3 ? 0.1 : healthy(random); })), 7)
            << seed;
    }
}

TEST(Requirements, AreJudgedAtTheSmallestOrTheLargestSize) {
    EXPECT_THAT(metMarks(pair(), "median<1.6us"), ElementsAre(true));
    EXPECT_THAT(metMarks(pair(), "p99<1.4us"), ElementsAre(false));
    EXPECT_THAT(metMarks(pair("tcp.bw"), "bw>90Gb/s"), ElementsAre(true));
    EXPECT_THAT(metMarks(pair("tcp.bw"), "bw>96%"), ElementsAre(true));
    EXPECT_THAT(metMarks(pair("tcp.bw"), "bw>98%"), ElementsAre(false));
}

TEST(Requirements, OneThatCannotBeJudgedIsNotMet) {
    EXPECT_THAT(metMarks(pair(), "bw>1Gb/s"), ElementsAre(false));
    EXPECT_THAT(metMarks(pair(), "p99.9<1ms"), ElementsAre(false));
    auto run = pair("verbs.write.bw");
    run.nodes[0].devices[0].software = true;
    EXPECT_THAT(metMarks(run, "bw>1%"), ElementsAre(false));
    run.series[0].points.pop_back();
    EXPECT_THAT(metMarks(run, "bw>1Gb/s"), ElementsAre(false));
}

TEST(Requirements, ARetestStandsInForItsPair) {
    auto run = pair();
    auto& alone = run.series.emplace_back(Series(run.series[0]));
    alone.step.purpose = Purpose::Retest;
    alone.points[0] = latencyPoint(8, 900);
    EXPECT_THAT(metMarks(run, "median<1us"), ElementsAre(true));
}

} // namespace
} // namespace rdmascope::facts
