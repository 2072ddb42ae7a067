#include "core/analysis/shortfall.h"

#include "core/analysis/figures.h"
#include "core/analysis/requirements.h"

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

bool couldTakeMoreQps(const Run& run, const Series& series) {
    const auto& step = series.step;
    const auto& settings = step.settings;
    if (step.purpose != Purpose::Measure || series.status != Status::Complete || isIncast(run, step))
        return false;
    if (!step.spec() || step.isLatency() || step.runsReference()) return false;
    return settings.hasEffect(key::qps, *step.spec()) && !settings.has(key::qps) && !settings[key::verify];
}

} // namespace

std::optional<bool> fillsItsLink(const SeriesView& view) {
    constexpr Bytes largeMessage{64U << 10U};
    const auto* point = view.step.isLatency() ? nullptr : leadingPoint(view.series);
    if (!point || view.series.points.back().bytes < largeMessage) return std::nullopt;
    const auto ceiling = ceilingOf(view);
    if (!ceiling) return std::nullopt;
    // Both ways at once, each direction also carries the other's acknowledgements.
    const double healthy = view.step.definition == Definition::BothWays ? 0.8 : 0.9;
    return point->rate()->bytesPerSecond >= healthy * ceiling->rate.bytesPerSecond;
}

std::optional<bool> linkCanBeFilled(const SeriesView& view) {
    const auto fills = fillsItsLink(view);
    if (fills.value_or(true) || !checksCeilings(view.run)) return fills;
    const auto* more = moreQpsSeriesOf(view.run, view.series);
    return more && fillsItsLink(SeriesView(view.run, *more)).value_or(false);
}

bool checksCeilings(const Run& run) {
    return run.nodes.size() <= 2 || run.plan.settings[key::pairs] == Pattern::First;
}

std::vector<SeriesId> seriesThatNeedMoreQps(const Run& run) {
    std::set<SeriesKey> missedAMark, followedUp;
    for (const auto& check : checkRequirements(run))
        if (check.series && check.fallsShort) missedAMark.insert(run.series[*check.series].step.seriesKey());
    for (const auto& series : run.series)
        if (series.step.purpose == Purpose::MoreQps) followedUp.insert(series.step.seriesKey());

    std::vector<SeriesId> found;
    for (const auto index : run.seriesIds()) {
        const auto& series = run.series[index];
        if (!couldTakeMoreQps(run, series) || followedUp.contains(series.step.seriesKey())) continue;
        const bool belowItsLink =
            checksCeilings(run) && !fillsItsLink(SeriesView(run, series)).value_or(true);
        if (belowItsLink || missedAMark.contains(series.step.seriesKey())) found.push_back(index);
    }
    return found;
}

const Series* moreQpsSeriesOf(const Run& run, const Series& series) {
    const auto wanted = series.step.seriesKey();
    const auto found = std::ranges::find_if(run.series, [&](const Series& other) {
        return other.step.purpose == Purpose::MoreQps && other.status == Status::Complete &&
               leadingPoint(other) && wanted.matches(other.step);
    });
    return found == run.series.end() ? nullptr : &*found;
}

} // namespace rdmascope
