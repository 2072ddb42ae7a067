#include "core/analysis/stalls.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

struct Delayed {
    Seconds delay;
    const Outlier* outlier;
};

// Takes out those within a factor of three that cost most time. They are sorted by delay.
std::vector<Delayed> takeCostliest(std::vector<Delayed>& all) {
    std::pair best(all.begin(), all.begin());
    Seconds most{}, sum{};
    for (auto first = all.begin(), last = first; last != all.end(); ++last) {
        sum += last->delay;
        for (; first->delay * 3 < last->delay; ++first) sum -= first->delay;
        if (sum <= most) continue;
        most = sum;
        best = {first, last + 1};
    }
    std::vector taken(best.first, best.second);
    all.erase(best.first, best.second);
    return taken;
}

bool fillsAVisit(const Series& series, const std::vector<const Outlier*>& outliers) {
    std::map<const PassFigures*, std::size_t> counts;
    for (const auto* outlier : outliers) {
        const auto& passes = series.pointAt(outlier->bytes)->passes;
        const auto pass = std::ranges::lower_bound(passes, outlier->at, {}, &PassFigures::at);
        if (pass != passes.end() && ++counts[&*pass] * 4 >= mostOutliersOfAVisit * 3) return true;
    }
    return series.outliers.size() >= mostOutliers * 3 / 4;
}

void addCoincidences(const Series& series, Stalls& stalls) {
    constexpr std::size_t mostLookedAt = 50;
    const auto stride = stalls.outliers.size() / mostLookedAt + 1;
    std::size_t lookedAt = 0, waits = 0;
    std::map<std::string, std::size_t> processes;
    for (std::size_t index = 0; index < stalls.outliers.size(); index += stride, ++lookedAt) {
        const auto activity = activityDuring(series, *stalls.outliers[index], stalls.place.end);
        if (!activity || activity->waited < stalls.typical / 2) continue;
        ++waits;
        stalls.cpu = activity->cpu;
        if (!activity->process.empty()) ++processes[activity->process];
    }
    stalls.waitedForCpu = 2 * waits > lookedAt;
    const auto most = std::ranges::max_element(processes, {}, [](const auto& entry) { return entry.second; });
    if (most != processes.end() && 2 * most->second >= lookedAt) stalls.process = most->first;
}

Stalls kindOf(const Series& series, DelayPlace place, const std::vector<Delayed>& alike) {
    Stalls stalls{.place = place, .typical = alike[alike.size() / 2].delay};
    for (const auto& [delay, outlier] : alike) {
        stalls.outliers.push_back(outlier);
        stalls.total += delay;
    }
    std::ranges::sort(stalls.outliers, {}, &Outlier::at);
    std::vector<Seconds> times;
    times.reserve(alike.size());
    for (const auto* outlier : stalls.outliers) times.push_back(outlier->at);
    stalls.period = periodOf(times);
    stalls.mayBeMore = fillsAVisit(series, stalls.outliers);
    if (place.where == Where::Host) addCoincidences(series, stalls);
    return stalls;
}

} // namespace

std::optional<Seconds> periodOf(const std::vector<Seconds>& times) {
    constexpr std::size_t fewestGaps = 3;
    constexpr double tolerance = 0.08; // of the period
    if (times.size() <= fewestGaps) return std::nullopt;
    std::vector<Seconds> gaps;
    for (std::size_t index = 1; index < times.size(); ++index)
        gaps.push_back(times[index] - times[index - 1]);
    std::ranges::sort(gaps);

    // Missing times lengthen gaps, and stray ones shorten them.
    for (const auto guess : {gaps[gaps.size() / 4], gaps[gaps.size() / 2]}) {
        std::size_t fitting = 0, single = 0;
        Seconds span{};
        double periods = 0;
        for (const auto gap : gaps) {
            const double count = std::round(gap / guess);
            if (!(count >= 1) || std::abs(gap / guess - count) > tolerance) continue;
            ++fitting;
            single += count == 1;
            span += gap;
            periods += count;
        }
        if (fitting >= fewestGaps && 3 * fitting >= 2 * gaps.size() && 2 * single >= fitting)
            return span / periods;
    }
    return std::nullopt;
}

std::vector<Stalls> stallsOf(const Series& series) {
    std::map<DelayPlace, std::vector<Delayed>> byPlace;
    for (const auto& outlier : series.outliers)
        if (isStall(series, outlier))
            byPlace[placeOf(series, outlier)].push_back({delayOf(series, outlier), &outlier});
    std::vector<Stalls> kinds;
    for (auto& [place, all] : byPlace) {
        std::ranges::sort(all, {}, &Delayed::delay);
        while (!all.empty()) kinds.push_back(kindOf(series, place, takeCostliest(all)));
    }
    std::ranges::stable_sort(kinds, std::greater(), &Stalls::total);
    return kinds;
}

} // namespace rdmascope
