// Steps in a series of runs.
#include "core/history/steps.h"

#include "core/history/baseline.h"
#include "tests/unit/compare/simulation.h"

#include <gtest/gtest.h>

#include <random>

namespace rdmascope::test {
namespace {

// As 30 runs of one plan on a two-core virtual machine were: they stay slow for about four runs and fast for
// about seven, and now and then one is far off.
std::vector<double> steadyHistory(std::size_t runs, std::mt19937& random) {
    std::uniform_real_distribution uniform;
    std::normal_distribution normal;
    std::vector<double> figures;
    bool isSlow = uniform(random) < 4.0 / 11;
    for (std::size_t run = 0; run < runs; ++run) {
        if (uniform(random) < (isSlow ? 1.0 / 4 : 1.0 / 7)) isSlow = !isSlow;
        const double outlier = uniform(random) < 0.05 ? 1.5 : 1;
        figures.push_back(1000 * (isSlow ? 1.35 : 1) * outlier * std::exp(0.04 * normal(random)));
    }
    return figures;
}

TEST(Steps, AtMostOneSteadyHistoryInTwentyShowsOne) {
    std::mt19937 random(1);
    for (const std::size_t runs : {10, 30, 60, 120}) {
        int alarms = 0;
        for (int trial = 0; trial < 400; ++trial)
            alarms += !findSteps(steadyHistory(runs, random), true).empty();
        EXPECT_LE(alarms, 20) << runs << " runs";
        RecordProperty("alarms_in_" + std::to_string(runs), alarms);
    }
}

TEST(Steps, ADoublingIsPlacedRightlyWithinThreeRuns) {
    constexpr std::size_t before = 12;
    std::mt19937 random(2);
    int right = 0;
    for (int trial = 0; trial < 400; ++trial) {
        auto figures = steadyHistory(before + 3, random);
        for (auto run = before; run < figures.size(); ++run) figures[run] *= 2;
        const auto steps = findSteps(figures, true);
        right += steps.size() == 1 && steps[0].first == before;
    }
    RecordProperty("right", right);
    EXPECT_GE(right, 360);
}

TEST(Steps, ASmallOneMustLastAndASpikeIsNone) {
    std::vector<double> figures(12, 100);
    figures[5] = 10;
    figures.resize(23, 85);
    EXPECT_TRUE(findSteps(figures, false).empty());
    figures.push_back(85);
    const auto steps = findSteps(figures, false);
    ASSERT_EQ(steps.size(), 1U);
    EXPECT_EQ(steps[0].first, 12U);
    EXPECT_DOUBLE_EQ(steps[0].after / steps[0].before, 0.85);
}

TEST(Steps, OneAfterOnlyTwoRunsIsPlacedWhereItHappened) {
    EXPECT_EQ(findSteps({11.6, 11.2, 498, 904, 500, 907}, true).at(0).first, 2U);
}

TEST(Plans, ThatAreOnlySpeltDifferentlyAreTheSame) {
    EXPECT_EQ(identityOf(planWith({"sizes=8,64K", "time=0.1s", "test=tcp.lat,tcp.bw"})),
              identityOf(planWith({"sizes=65536,8", "time=100ms", "test=tcp.bw,tcp.lat", "cpu=near"})));
}

TEST(Steps, OneThatIsUndoneIsTwo) {
    const auto steps = findSteps({1, 1, 1, 1, 3, 3, 3, 3, 1, 1, 1}, true);
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_EQ(steps[0].first, 4U);
    EXPECT_EQ(steps[1].first, 8U);
}

} // namespace
} // namespace rdmascope::test
