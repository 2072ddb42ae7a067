#include "core/history/steps.h"

#include "core/compare/statistics.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace rdmascope {
namespace {

// Logarithms of the figures, on a scale where more is slower.
using Slowness = std::span<const double>;

constexpr std::size_t runsForALargeStep = fewestRunsForAStep / 2;
constexpr double smallStep = 1.1;
constexpr std::size_t runsForASmallStep = 12;
constexpr std::size_t runsAroundASmallStep = 24; // where there are as many

std::vector<double> fastestFirst(Slowness runs) {
    std::vector sorted(runs.begin(), runs.end());
    std::ranges::sort(sorted);
    return sorted;
}

// Noise slows a run far more often than it speeds one up, so the faster runs show the level.
double levelOf(Slowness runs) {
    return fastestFirst(runs)[(runs.size() - 1) / 4];
}

Slowness lastOf(Slowness runs, std::size_t most) {
    return runs.last(std::min(runs.size(), most));
}

bool isLargeStep(Slowness before, Slowness after) {
    if (before.size() < runsForALargeStep || after.size() < runsForALargeStep) return false;
    after = after.first(runsForALargeStep);
    const double old = levelOf(lastOf(before, runsForASmallStep)), next = levelOf(after);
    const auto isAtNewLevel = [&](double run) { return std::abs(run - next) < std::abs(run - old); };
    return std::abs(next - old) >= std::log(largeStep) && std::ranges::all_of(after, isAtNewLevel);
}

// One run in twelve of the faster side may have been disturbed, unless it is next to the step.
bool isSmallStep(Slowness before, Slowness after) {
    if (before.size() < runsForASmallStep || after.size() < runsForASmallStep) return false;
    before = lastOf(before, runsAroundASmallStep);
    after = after.first(std::min(after.size(), runsAroundASmallStep));
    const bool slows = levelOf(after) > levelOf(before);
    const auto faster = fastestFirst(slows ? before : after), slower = fastestFirst(slows ? after : before);
    const double slowestUndisturbed = faster[faster.size() - 1 - faster.size() / runsForASmallStep];
    const double nextToIt = slows ? before.back() : after.front();
    return std::max(slowestUndisturbed, nextToIt) < slower.front() &&
           levelOf(slower) - levelOf(faster) >= std::log(smallStep);
}

// A step with too few runs before it to be seen there is seen a run or two late.
std::size_t earliestStart(Slowness runs, std::size_t first) {
    const double next = levelOf(runs.subspan(first, runsForALargeStep));
    const auto isAtNewLevel = [&](double run) {
        const double fromOld = std::abs(run - runs.front());
        return fromOld >= std::log(largeStep) && std::abs(run - next) < fromOld;
    };
    if (first == runsForALargeStep)
        while (isAtNewLevel(runs[first - 1])) --first;
    return first;
}

// Adds to `starts`, which are the first runs of the known levels, those that `isStep` finds between them.
void addSteps(Slowness runs, std::vector<std::size_t>& starts, bool (*isStep)(Slowness, Slowness)) {
    for (std::size_t level = 0; level < starts.size(); ++level) {
        const auto start = starts[level];
        const auto end = level + 1 < starts.size() ? starts[level + 1] : runs.size();
        for (auto first = start + 1; first < end; ++first)
            if (isStep(runs.subspan(start, first - start), runs.subspan(first, end - first))) {
                starts.insert(starts.begin() + static_cast<std::ptrdiff_t>(level) + 1, first);
                break;
            }
    }
}

} // namespace

std::vector<LevelStep> findSteps(const std::vector<double>& figures, bool isLatency) {
    std::vector<double> slowness;
    slowness.reserve(figures.size());
    for (const double figure : figures) slowness.push_back(isLatency ? std::log(figure) : -std::log(figure));
    std::vector<std::size_t> starts{0};
    addSteps(slowness, starts, isLargeStep);
    if (starts.size() > 1) starts[1] = earliestStart(slowness, starts[1]);
    addSteps(slowness, starts, isSmallStep);

    starts.push_back(figures.size());
    const auto median = [](std::span<const double> some) { return medianOf({some.begin(), some.end()}); };
    const std::span all(figures);
    std::vector<LevelStep> steps;
    for (std::size_t level = 1; level + 1 < starts.size(); ++level) {
        const auto first = starts[level];
        const auto before = std::min(first - starts[level - 1], runsForASmallStep);
        const auto after = std::min(starts[level + 1] - first, runsForASmallStep);
        steps.push_back(
            {first, median(all.subspan(first - before, before)), median(all.subspan(first, after))});
    }
    return steps;
}

} // namespace rdmascope
