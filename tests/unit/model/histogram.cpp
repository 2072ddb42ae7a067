#include "core/model/run.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

// From a picosecond to an hour, evenly in the exponent.
std::vector<std::uint64_t> anySamples() {
    const auto sample = rc::gen::map(rc::gen::resize(100, rc::gen::inRange(0, 52000)), [](int exponent) {
        return static_cast<std::uint64_t>(std::exp2(exponent / 1000.0));
    });
    return *rc::gen::nonEmpty(rc::gen::scale(10, rc::gen::container<std::vector<std::uint64_t>>(sample)));
}

TEST(Histogram, PercentilesAgreeWithSortedSamplesWithinATenthOfAPercent) {
    EXPECT_TRUE(rc::check([] {
        auto samples = anySamples();
        const auto histogram = Histogram::of(samples);
        std::ranges::sort(samples);
        for (const std::size_t permille : {1, 100, 500, 900, 990, 999, 1000}) {
            const auto exact =
                static_cast<double>(samples[(permille * samples.size() + 999) / 1000 - 1]) / 1000;
            RC_ASSERT(std::abs(histogram.quantile(static_cast<double>(permille) / 1000).count() - exact) <=
                      exact * 0.001);
        }
        RC_ASSERT(histogram.count == samples.size());
        RC_ASSERT(histogram.min.count() == static_cast<double>(samples.front()) / 1000);
        RC_ASSERT(histogram.max.count() == static_cast<double>(samples.back()) / 1000);
    }));
}

TEST(Histogram, MergingTwoIsCountingBoth) {
    EXPECT_TRUE(rc::check([] {
        auto first = anySamples();
        const auto second = anySamples();
        auto merged = Histogram::of(first);
        merged.merge(Histogram::of(second));
        first.insert(first.end(), second.begin(), second.end());
        const auto whole = Histogram::of(first);
        RC_ASSERT((merged.bins == whole.bins && merged.min == whole.min && merged.max == whole.max));
        RC_ASSERT(std::abs(merged.mean() / whole.mean() - 1) < 1e-12);
    }));
}

TEST(Point, WithholdsAPercentileThatItsSamplesCannotSupport) {
    const auto pointOf = [](std::size_t count) {
        return Point{.histogram = Histogram::of(std::vector<std::uint64_t>(count, 1000))};
    };
    EXPECT_FALSE(pointOf(299).latency(Statistic::P99));
    EXPECT_TRUE(pointOf(300).latency(Statistic::P99));
    EXPECT_FALSE(pointOf(999).latency(Statistic::P999));
    EXPECT_TRUE(pointOf(3000).latency(Statistic::P999));
    EXPECT_EQ(pointOf(1).latency(Statistic::Max), Nanoseconds(1));
}

} // namespace
} // namespace rdmascope
