#include "core/analysis/headline.h"

namespace rdmascope {
namespace {

void addComparisons(LatencyHeadline& figures, const Run& run, const Series& series, const Point& point) {
    figures.p99 = point.latency(Statistic::P99);
    figures.saturation = saturationOf(series.step, point);
    figures.slowestRank = point.slowestRank();
    figures.osu = point.osuLatency();
    const auto* twin = idleTwin(run, series);
    const auto* idle = twin ? twin->pointAt(point.bytes) : nullptr;
    if (idle && typicalLatency(*idle)) figures.idle = {*typicalLatency(*idle), idle->fewSamples()};
}

void addComparisons(BandwidthHeadline& figures, const Run& run, const Series& series, const Point& point) {
    figures.osu = point.osuRate();
    if (isIncast(run, series.step)) {
        const auto senders = incastSenders(run, series);
        figures.incast = {totalRate(senders, point.bytes), senders.size(), series.step.to()};
    } else {
        figures.ceiling = ceilingOf(run, series);
    }
}

} // namespace

std::optional<Headline> headlineOf(const Series& series) {
    const auto* point = leadingPoint(series);
    if (!point) return std::nullopt;

    Headline headline{.osuProgram = referenceProgram(series.step)};
    const auto* test = series.step.spec();
    if (point->sizeKnown() && (!test || test->hasSizes())) headline.size = point->bytes;
    if (series.step.isLatency())
        headline.figures = LatencyHeadline{.typical = {*typicalLatency(*point), point->fewSamples()},
                                           .isMean = !point->latency(Statistic::Median)};
    else
        headline.figures = BandwidthHeadline{.rate = {*point->rate(), point->fewSamples()}};
    return headline;
}

std::optional<Headline> headlineOf(const Run& run, const Series& series) {
    auto headline = headlineOf(series);
    if (headline)
        std::visit([&](auto& figures) { addComparisons(figures, run, series, *leadingPoint(series)); },
                   headline->figures);
    return headline;
}

} // namespace rdmascope
