#include "app/gui/compare/comparisonplots.h"

#include "app/gui/theme/plaintext.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

// Wide enough that noise does not look like a change. A very wide interval is cut off.
void fitRatios(Plot& plot) {
    constexpr double least = 1.25;
    constexpr double mostOfABand = 1.5;
    Range range{1 / least, least};
    for (const auto& curve : plot.curves)
        for (const auto& sample : curve.samples) {
            const auto band = sample.band.value_or(Range{sample.y, sample.y});
            range.low = std::min(range.low, std::max(band.low, sample.y / mostOfABand));
            range.high = std::max(range.high, std::min(band.high, sample.y * mostOfABand));
        }
    plot.y.range = range;
    for (auto& curve : plot.curves) // here, since Qt's SVG does not clip
        for (auto& sample : curve.samples)
            for (auto* span : {&sample.band, &sample.interval})
                if (*span) **span = {std::max((*span)->low, range.low), std::min((*span)->high, range.high)};
}

} // namespace

std::vector<Trace> sideTraces(const std::vector<ComparedSide>& sides,
                              const std::vector<std::vector<SeriesId>>& series) {
    std::vector<RunToDraw> runs;
    for (std::size_t place = 0; place < sides.size(); ++place) {
        const auto& side = sides[place];
        runs.push_back({side.run, qt(side.name), static_cast<int>(place), series.at(place)});
    }
    auto traces = tracesOf(runs);
    for (auto& trace : traces) // a variant's name, or "under load", is in its label already
        for (const auto& side : sides)
            if (const auto name = qt(side.name);
                trace.label.startsWith(name + " · ") && trace.label.endsWith(" · " + name))
                trace.label.chop(name.size() + 3);
    return traces;
}

Statistic commonStatistic(const std::vector<Trace>& traces) {
    const bool meansOnly = std::ranges::any_of(traces, [](const Trace& trace) {
        const auto& points = trace.series->points;
        return trace.series->step.isLatency() && !points.empty() && points.front().reported &&
               !points.front().latency(Statistic::Median);
    });
    return meansOnly ? Statistic::Mean : Statistic::Median;
}

Plot ratioPlot(const Comparison& comparison, const std::vector<std::size_t>& pairings,
               const std::vector<Trace>& traces) {
    const auto baseline = qt(comparison.sides.front().name);
    Plot plot{.title = "Ratio to " + baseline,
              .x = latencyPlot(traces).x,
              .y = {.quantity = Quantity::Ratio, .logarithmic = true},
              .levels = {{1, ""}},
              .emptyText = "No size is on both sides."};
    bool bands = false;
    for (const auto index : pairings) {
        const auto& pairing = comparison.pairings.at(index);
        const auto trace = std::ranges::find(traces, &comparison.seriesOf(pairing), &Trace::series);
        if (trace == traces.end()) continue;
        auto& curve = plot.curves.emplace_back(curveOf(*trace));
        for (const auto& point : pairing.ratio.points) {
            if (!point.ratio) continue;
            auto& sample = curve.samples.emplace_back(Sample{.x = static_cast<double>(point.bytes.count),
                                                             .y = *point.ratio,
                                                             .note = qt(nameOf(point.verdict)),
                                                             .fewSamples = point.hasFewSamples()});
            if (point.interval) sample.band = {point.interval->first, point.interval->second};
            if (pairing.ratio.points.size() == 1) sample.interval = sample.band; // a band needs two sizes
            bands |= point.interval.has_value();
        }
        plot.subtitle = pairing.ratio.isLatency ? "above 1 is slower" : "above 1 is faster";
        if (pairing.ratio.unlike) plot.subtitle = "not like with like";
    }
    if (bands) plot.subtitle += ", the band is the interval";
    explainHollowMarkers(plot);
    fitRatios(plot);
    return plot;
}

} // namespace rdmascope
