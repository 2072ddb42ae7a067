// Intervals for the ratio of two figures. Everything here is a natural logarithm, so a ratio is a difference.
#pragma once

#include <optional>
#include <vector>

namespace rdmascope {

// A sweep has dozens of sizes, and at 95% one of them would nearly always be called different by chance.
inline constexpr double confidence = 0.99;

struct Estimate {
    double value = 0;
    double low = 0;
    double high = 0;
};

double medianOf(std::vector<double> values); // of at least one

// From the differences within independent rounds. With six or more it is the Hodges-Lehmann estimate with the
// signed-rank interval, which is exact whatever the noise looks like, since the order within a round is drawn
// by lot. Six rounds allow 96.9% and seven 98.4%. With fewer it is Student's; with one there is none.
std::optional<Estimate> pairedEstimate(const std::vector<double>& differences);

// Half the width of the interval for the difference of two groups' medians. Nothing if either has one member.
std::optional<double> unpairedMargin(const std::vector<double>& first, const std::vector<double>& second);

} // namespace rdmascope
