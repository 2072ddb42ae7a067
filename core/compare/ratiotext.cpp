// Ratios, in words.
#include "core/compare/ratio.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace rdmascope {
namespace {

using Stretch = std::span<const PointRatio>;

double factorOf(double ratio) {
    return std::max(ratio, 1 / ratio);
}

bool isLarge(double ratio) {
    return factorOf(ratio) >= 1.995;
}

// The 27 of "27%", or the 3.9 of "3.9 times".
std::string amountOf(double ratio, bool asFactor) {
    if (!asFactor) return fmt::format("{:.0f}%", std::abs(ratio - 1) * 100);
    return fmt::format("{:.{}f}", factorOf(ratio), factorOf(ratio) < 9.95 ? 1 : 0);
}

bool alike(const PointRatio& a, const PointRatio& b) {
    return a.verdict == b.verdict && a.ratio.has_value() == b.ratio.has_value();
}

std::string phraseFor(Stretch points, bool isLatency) {
    const auto verdict = points.front().verdict;
    if (verdict == Verdict::Same) return "the same";
    if (verdict == Verdict::Unclear) return "not clearly different";
    if (points.front().notReached) return "not measured";
    if (!points.front().ratio)
        return verdict == Verdict::Worse ? "failing" : "working where the baseline fails";
    std::vector<double> changes;
    for (const auto& point : points) changes.push_back(std::log(point.ratio.value_or(1)));
    std::ranges::sort(changes, {}, [](double change) { return std::abs(change); });
    constexpr double closeTogether = 0.15;
    if (std::abs(changes.back() - changes.front()) < closeTogether)
        return describeChange(std::exp(medianOf(changes)), isLatency);
    return fmt::format("{} to {}", amountOf(std::exp(changes.front()), isLarge(std::exp(changes.back()))),
                       describeChange(std::exp(changes.back()), isLatency));
}

std::string sizesOf(Stretch stretch, Stretch all) {
    const auto first = formatBytes(stretch.front().bytes);
    const auto last = formatBytes(stretch.back().bytes);
    if (!stretch.front().sizeKnown) return "";
    if (stretch.size() == 1) return " at " + first;
    const bool negated = stretch.front().verdict == Verdict::Unclear || stretch.front().notReached;
    if (stretch.size() == all.size()) return negated ? " at any size" : " at every size";
    if (stretch.data() == all.data()) return " up to " + last;
    return &stretch.back() == &all.back() ? " above" : fmt::format(" from {} to {}", first, last);
}

std::string asClauses(std::vector<std::string> clauses) {
    if (clauses.size() > 1) clauses.back().insert(0, "and ");
    return join(clauses);
}

// For verdicts that change too often along the sizes to be told in order.
std::string byCounts(const SeriesRatio& ratio) {
    auto points = ratio.points;
    std::ranges::stable_sort(points, {}, [](const PointRatio& point) {
        constexpr std::array order{Verdict::Worse, Verdict::Better, Verdict::Same, Verdict::Unclear};
        return std::pair(std::ranges::find(order, point.verdict) - order.begin(), !point.ratio);
    });
    std::vector<std::string> clauses;
    for (auto first = points.cbegin(); first != points.cend();) {
        const auto end =
            std::find_if_not(first, points.cend(), [&](const auto& point) { return alike(point, *first); });
        auto clause = fmt::format("{} at {}", phraseFor({first, end}, ratio.isLatency), end - first);
        if (clauses.empty()) clause += fmt::format(" of {} sizes", points.size());
        if (first->verdict == Verdict::Worse || first->verdict == Verdict::Better)
            clause += end - first == 1 ? fmt::format(" ({})", formatBytes(first->bytes))
                                       : fmt::format(" (between {} and {})", formatBytes(first->bytes),
                                                     formatBytes(end[-1].bytes));
        clauses.push_back(clause);
        first = end;
    }
    return asClauses(clauses);
}

} // namespace

Result<double> parseTolerance(std::string_view text) {
    if (const auto share = parsePercentage(trim(text)); share >= 0) return *share;
    return fail(FailureKind::Usage, fmt::format("--tolerance: \"{}\" is not a percentage.", text),
                "Write it as 10%.");
}

std::string describeChange(double ratio, bool isLatency) {
    return amountOf(ratio, isLarge(ratio)) + (isLarge(ratio) ? " times" : "") +
           ((ratio > 1) == isLatency ? " slower" : " faster");
}

std::string describe(const SeriesRatio& ratio) {
    const auto& points = ratio.points;
    if (points.empty() || ratio.unlike) return "not comparable";
    constexpr std::size_t mostStretches = 3;
    std::vector<std::string> clauses;
    for (auto first = points.begin(); first != points.end();) {
        const auto end =
            std::find_if_not(first, points.end(), [&](const auto& point) { return alike(point, *first); });
        clauses.push_back(phraseFor({first, end}, ratio.isLatency) + sizesOf({first, end}, points));
        first = end;
    }
    auto text = clauses.size() > mostStretches ? byCounts(ratio) : asClauses(clauses);
    const auto few = std::ranges::count_if(
        points, [](const PointRatio& point) { return point.ratio && point.hasFewSamples(); });
    if (few == 0) return text;
    if (few == std::ssize(points)) return text + " (from few samples)";
    return text + fmt::format(" (from few samples at {} of {} sizes)", few, points.size());
}

} // namespace rdmascope
