#include "core/compare/largestchange.h"

#include "core/analysis/findings.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace rdmascope {
namespace {

// From the least important.
enum class KindOfChange { None, NotMeasured, Clear, ClearLoss };
using Importance = std::pair<KindOfChange, double>;

bool isOfOneRun(const Comparison& comparison) {
    return comparison.sides.front().run == comparison.sides.back().run;
}

// The headline tells of such a node anyway, as the reason why a side is partial.
bool lostANode(const Series& series) {
    return series.failure && series.failure->isOfNodeAccess();
}

bool wasNotMeasured(const Comparison& comparison, const Pairing& pairing, const PointRatio& point) {
    return point.notReached || (!point.ratio && lostANode(comparison.seriesOf(pairing)));
}

Importance importanceOf(const Comparison& comparison, const Pairing& pairing, const PointRatio& point) {
    if (wasNotMeasured(comparison, pairing, point)) return {KindOfChange::NotMeasured, 0};
    if (!point.isChange()) return {KindOfChange::None, point.sizeOfChange()};
    const bool isLoss = point.verdict == Verdict::Worse && !isOfOneRun(comparison);
    return {isLoss ? KindOfChange::ClearLoss : KindOfChange::Clear, point.sizeOfChange()};
}

const PointRatio* mostImportantPoint(const Comparison& comparison, const Pairing& pairing) {
    const auto& points = pairing.ratio.points;
    const auto found = std::ranges::max_element(
        points, {}, [&](const PointRatio& point) { return importanceOf(comparison, pairing, point); });
    return found == points.end() ? nullptr : &*found;
}

// These say what to measure, for how long and how much to log.
bool movesNoFigure(const Difference& difference) {
    if (contains(difference.name, "verbose")) return true;
    const SettingNames names{key::test,   key::sizes,   key::time,     key::iters,
                             key::rounds, key::timeout, key::diagnose, key::require};
    return difference.aspect == Aspect::Setting &&
           std::ranges::any_of(names, [&](SettingName name) { return name == difference.name; });
}

// What differs elsewhere in a cluster did not move this pair.
std::vector<Difference> differencesWithin(const Comparison& comparison, const Pairing& pairing) {
    std::vector sides{comparison.sides.front(), comparison.sides[pairing.side]};
    sides.front().series = {pairing.baselineSeries};
    sides.back().series = {pairing.series};
    return differencesOf(sides);
}

// The gravest that is about the changed series, and that the baseline does not have.
std::string newFindingOf(const Comparison& comparison, const Pairing& pairing) {
    const auto& baseline = *comparison.sides.front().run;
    const auto& other = *comparison.sides[pairing.side].run;
    const auto isAbout = [](const Finding& finding, SeriesId series) {
        return finding.severity != Severity::Info && std::ranges::count(finding.series, series) != 0;
    };
    const auto before = diagnose(baseline).findings;
    for (const auto& finding : diagnose(other).findings) {
        const auto isTheSame = [&](const Finding& earlier) {
            return earlier.id == finding.id && isAbout(earlier, pairing.baselineSeries);
        };
        if (isAbout(finding, pairing.series) && std::ranges::none_of(before, isTheSame))
            return finding.message;
    }
    return "";
}

} // namespace

std::vector<std::size_t> pairingsByChange(const Comparison& comparison) {
    std::vector<Importance> importances;
    for (const auto& pairing : comparison.pairings) {
        const auto* point = mostImportantPoint(comparison, pairing);
        importances.push_back(point ? importanceOf(comparison, pairing, *point) : Importance());
    }
    std::vector<std::size_t> order(importances.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return importances[index]; });
    return order;
}

std::optional<PointOfPairing> largestChangeOf(const Comparison& comparison) {
    if (comparison.empty()) return std::nullopt;
    const auto first = pairingsByChange(comparison).front();
    const auto* point = mostImportantPoint(comparison, comparison.pairings[first]);
    if (!point || !point->isChange()) return std::nullopt;
    PointOfPairing change{first, *point};
    change.point.notReached = wasNotMeasured(comparison, comparison.pairings[first], *point);
    return change;
}

std::optional<PointOfPairing> greaterGainOf(const Comparison& comparison) {
    if (!comparison.largestChange || !comparison.largestChange->point.ratio) return std::nullopt;
    std::optional<PointOfPairing> gain;
    for (std::size_t index = 0; index < comparison.pairings.size(); ++index)
        for (const auto& point : comparison.pairings[index].ratio.points)
            if (point.verdict == Verdict::Better && point.ratio &&
                point.sizeOfChange() > gain.value_or(*comparison.largestChange).point.sizeOfChange())
                gain = {index, point};
    return gain;
}

std::string describeChange(const Comparison& comparison, const PointOfPairing& change,
                           std::string_view baseline) {
    const auto& [index, point] = change;
    const auto& pairing = comparison.pairings[index];
    auto place = pairing.heading;
    if (point.sizeKnown) place += " at " + formatBytes(point.bytes);
    if (point.notReached) return "did not measure " + place;
    if (!point.ratio && point.verdict == Verdict::Worse)
        return fmt::format("fails in {}, where {} works", place, baseline);
    if (!point.ratio) return fmt::format("works in {}, where {} fails", place, baseline);
    return fmt::format("is {} than {} in {}{}", describeChange(*point.ratio, pairing.ratio.isLatency),
                       baseline, place, point.hasFewSamples() ? " (from few samples)" : "");
}

std::vector<std::string> suspectsOf(const std::vector<Difference>& differences, std::size_t side) {
    std::vector<std::string> suspects;
    for (const auto& difference : differences) {
        const auto &before = difference.values.front(), &after = difference.values.at(side);
        if (before != after && !movesNoFigure(difference))
            suspects.push_back(fmt::format("{} ({} → {})", difference.name, before, after));
    }
    return suspects;
}

std::string likelyCauseOf(const Comparison& comparison) {
    if (!comparison.largestChange) return "";
    const auto& pairing = comparison.pairings[comparison.largestChange->pairing];
    if (const auto& failure = comparison.seriesOf(pairing).failure;
        failure && !comparison.largestChange->point.ratio)
        return failure->cause;
    auto differences = differencesWithin(comparison, pairing);
    if (isOfOneRun(comparison)) {
        // A variant's name says which setting differs. What that did to the path is news.
        std::erase_if(differences, [](const Difference& difference) { return !difference.isOfTheWire(); });
        const auto moved = suspectsOf(differences, 1);
        return moved.empty() ? "" : fmt::format("The path changed too: {}.", listInWords(moved));
    }
    constexpr std::size_t mostNamed = 3;
    const auto suspects = suspectsOf(differences, 1);
    if (suspects.size() > mostNamed)
        return fmt::format("Likely cause: one of {} differences, such as {} or {}.", suspects.size(),
                           suspects[0], suspects[1]);
    if (!suspects.empty()) return fmt::format("Likely cause: {}.", join(suspects, ", or "));
    if (comparison.largestChange->point.verdict == Verdict::Worse)
        if (const auto finding = newFindingOf(comparison, pairing); !finding.empty())
            return "Likely cause: " + finding;
    return "Nothing that was recorded explains it.";
}

} // namespace rdmascope
