#include "app/gui/charts/trendplot.h"

#include "app/gui/charts/runplots.h"
#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"

namespace rdmascope {
namespace {

double dateOf(const TrendRun& run) {
    return parseDate(run.startedAt).value_or(Seconds()).count();
}

} // namespace

Plot trendPlot(const Trend& trend, std::size_t line, RateUnit unit) {
    const auto& figures = trend.lines.at(line);
    Curve curve{.label = qt(figures.heading())};
    for (std::size_t run = 0; run < trend.runs.size(); ++run)
        if (const auto value = figures.values[run])
            curve.samples.push_back({.x = dateOf(trend.runs[run]),
                                     .y = *value,
                                     .note = qt(trend.runs[run].name),
                                     .fewSamples = figures.fewSamples[run]});
    Plot plot{.title = figures.isLatency ? "Latency" : "Bandwidth",
              .subtitle = qt("at " + formatBytes(figures.bytes) + ", run by run"),
              .x = {.title = "UTC", .quantity = Quantity::Date},
              .y = {.quantity = figures.isLatency ? Quantity::Time : quantityOf(unit)},
              .curves = {curve}};
    for (const auto& change : trend.changes) {
        if (change.line != line) continue;
        const auto& run = trend.runs[change.run];
        auto label = formatQuantity(Quantity::Ratio, change.ratio());
        if (!run.differences.empty()) label += qt(" · " + listInWords(run.differences, 2));
        plot.landmarks.push_back({dateOf(run), label});
    }
    explainHollowMarkers(plot);
    return plot;
}

} // namespace rdmascope
