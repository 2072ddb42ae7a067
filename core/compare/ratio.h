// One series against another, size by size.
#pragma once

#include "core/compare/statistics.h"
#include "core/model/run.h"

#include <cmath>

namespace rdmascope {

enum class Verdict { Better, Worse, Same, Unclear };

constexpr auto namesOf(Verdict) {
    return std::array{"better", "worse", "same", "unclear"};
}

struct PointRatio {
    Bytes bytes;
    bool sizeKnown = true;
    std::optional<double> baseline; // nanoseconds, or bytes a second; nothing where that side failed
    std::optional<double> other;
    std::optional<double>
        ratio; // other over baseline, so above 1 is worse for latency and better for bandwidth
    std::optional<std::pair<double, double>> interval;
    Verdict verdict = Verdict::Unclear;
    bool notReached = false; // the other side was stopped or killed before this size, and did not fail at it
    bool baselineHasFewSamples = false;
    bool otherHasFewSamples = false;

    bool hasFewSamples() const { return baselineHasFewSamples || otherHasFewSamples; }
    bool isChange() const { return verdict == Verdict::Worse || verdict == Verdict::Better; }
    // A logarithm. Infinite where one side has no figure.
    double sizeOfChange() const { return ratio ? std::abs(std::log(*ratio)) : INFINITY; }
};

struct SeriesRatio {
    bool isLatency = true;
    Statistic statistic = Statistic::Median; // of latency
    int rounds = 0;                          // that the two shared, if they were interleaved
    std::vector<PointRatio> points;
    std::vector<std::string> notes; // each way in which the two are not like with like
    bool unlike = false;            // so much that there is no verdict
    bool byOsuDefinition = false; // ours is the figure that OSU would give, since the other side has no other
    double tolerance = 0;         // the least change that got a verdict

    bool confirmed() const { return rounds > 1; }
};

// A smaller change is not worth a verdict, however certain it is.
inline constexpr double usualTolerance = 0.03;
Result<double> parseTolerance(std::string_view text); // "10%"

// `interleaved` says that the two are variants of one run.
SeriesRatio ratioOf(const Series& baseline, const Series& other, bool interleaved,
                    double tolerance = usualTolerance);

// The logarithm of other over baseline, averaged over the sizes that they share, from interleaved rounds.
std::optional<Estimate> overallChange(const Series& baseline, const Series& other);

// "27% slower", "3.9 times faster".
std::string describeChange(double ratio, bool isLatency);

// "27% slower up to 256 B, and the same above".
std::string describe(const SeriesRatio& ratio);

} // namespace rdmascope
