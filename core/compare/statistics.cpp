#include "core/compare/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace rdmascope {
namespace {

constexpr std::size_t fewestForRanks = 6;
constexpr std::size_t mostForRanks = 100; // as many rounds as a plan can have

// Student's t for a two-sided 99% interval.
double studentFactor(std::size_t freedom) {
    constexpr std::array exact{63.657, 9.925, 5.841, 4.604, 4.032, 3.707};
    if (freedom <= exact.size()) return exact.at(freedom - 1);
    const auto n = static_cast<double>(freedom);
    return 2.5758 + 4.917 / n + 10.7 / (n * n);
}

// How many of the smallest, and of the largest, means of two differences lie outside the interval.
std::size_t ranksOutside(std::size_t count) {
    static const auto table = [] {
        std::array<std::size_t, mostForRanks + 1> outside{};
        std::vector<double> chance{1}; // of each sum of the ranks that have a plus sign
        for (std::size_t rank = 1; rank <= mostForRanks; ++rank) {
            chance.resize(chance.size() + rank);
            for (auto sum = chance.size(); sum-- != 0;)
                chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
            auto& most = outside.at(rank);
            for (double tail = chance[0] + chance[1]; tail <= (1 - confidence) / 2; tail += chance[most + 1])
                ++most;
        }
        return outside;
    }();
    return table.at(count);
}

// From the median deviation, which a disturbed pass does not move.
double standardErrorOfMedian(std::vector<double> values) {
    const double middle = medianOf(values);
    for (auto& value : values) value = std::abs(value - middle);
    return 1.2533 * 1.4826 * medianOf(values) / std::sqrt(values.size());
}

} // namespace

double medianOf(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::optional<Estimate> pairedEstimate(const std::vector<double>& differences) {
    const auto count = differences.size();
    if (count < 2) return std::nullopt;
    if (count < fewestForRanks || count > mostForRanks) {
        const auto n = static_cast<double>(count);
        const double mean = std::accumulate(differences.begin(), differences.end(), 0.0) / n;
        double squares = 0;
        for (const double difference : differences) squares += (difference - mean) * (difference - mean);
        const double margin = studentFactor(count - 1) * std::sqrt(squares / (n - 1) / n);
        return Estimate{mean, mean - margin, mean + margin};
    }
    std::vector<double> means;
    for (std::size_t i = 0; i < count; ++i)
        for (std::size_t j = i; j < count; ++j) means.push_back((differences[i] + differences[j]) / 2);
    std::ranges::sort(means);
    const auto outside = ranksOutside(count);
    return Estimate{medianOf(means), means[outside], means[means.size() - 1 - outside]};
}

std::optional<double> unpairedMargin(const std::vector<double>& first, const std::vector<double>& second) {
    if (first.size() < 2 || second.size() < 2) return std::nullopt;
    return studentFactor(first.size() + second.size() - 2) *
           std::hypot(standardErrorOfMedian(first), standardErrorOfMedian(second));
}

} // namespace rdmascope
