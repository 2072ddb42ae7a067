// A run's figures against the settings that it varied.
#include "app/gui/charts/runplots.h"

#include "app/gui/theme/plaintext.h"
#include "core/analysis/wording.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

Axis namedAxis(const Run& run, const std::string& setting) {
    Axis axis{qt(setting), Quantity::Named};
    for (const auto& value : valuesOf(run, setting)) axis.names << qt(value);
    return axis;
}

Axis axisOf(const Run& run, const SettingCurve& curve, RateUnit unit) {
    if (curve.scale == SettingScale::Names) return namedAxis(run, curve.setting);
    if (curve.scale == SettingScale::Load) return {"Load", quantityOf(unit)};
    const double least = curve.values.front().x, most = curve.values.back().x;
    const bool isWide = curve.scale != SettingScale::Numbers && least > 0 && most >= 8 * least;
    if (curve.scale == SettingScale::Probes) return {"Probes", Quantity::PerSecond, isWide};
    return {qt(curve.setting), Quantity::Number, isWide};
}

QString labelOf(const SettingCurve& curve) {
    return qt(curve.test + (curve.underLoad ? " under load" : "") +
              (curve.others.empty() ? "" : " · " + describe(curve.others)));
}

// Of a latency's samples, or of a bandwidth's passes.
void addBox(Sample& sample, const Point& point) {
    if (const auto& histogram = point.histogram; histogram.count != 0) {
        sample.box = {histogram.quantile(0.25).count(), histogram.quantile(0.75).count()};
        sample.interval = {histogram.min.count(),
                           point.latency(Statistic::P99).value_or(histogram.max).count()};
    } else if (!point.passes.empty() && !point.reported) {
        std::vector<double> rates;
        rates.reserve(point.passes.size());
        for (const auto& pass : point.passes) rates.push_back(pass.rate.bytesPerSecond);
        std::ranges::sort(rates);
        sample.box = {rates[rates.size() / 4], rates[rates.size() * 3 / 4]};
        sample.interval = {rates.front(), rates.back()};
    }
}

void addCurve(Plot& plot, const Run& run, const SettingCurve& measured, int colour) {
    const bool isNamed = measured.scale == SettingScale::Names;
    Curve curve{.label = labelOf(measured), .colour = colour, .joined = !isNamed};
    Curve tail{.label = "p99 · " + curve.label, .colour = colour, .style = Qt::DashLine};
    Curve mean{.label = "mean · " + curve.label, .colour = colour, .style = Qt::DotLine};
    const auto* idle = measured.scale == SettingScale::Load
                           ? idleTwin(run, run.series[measured.values.front().series])
                           : nullptr;
    if (const auto* point = idle ? idle->pointAt(measured.size) : nullptr; point && typicalLatency(*point))
        curve.samples.push_back(
            {.y = typicalLatency(*point)->count(), .note = "idle", .fewSamples = point->hasFewSamples()});
    for (const auto& value : measured.values) {
        const auto& series = run.series[value.series];
        const auto& point = *series.pointAt(measured.size);
        auto& sample = curve.samples.emplace_back(
            Sample{.x = value.x, .y = value.figure, .fewSamples = point.hasFewSamples()});
        if (measured.scale == SettingScale::Load) sample.note = qt(value.name) + " asked";
        if (saturationOf(series.step, point)) sample.note = "saturated";
        if (measured.isOfMeans) {
            mean.samples.push_back(sample);
            sample.y = typicalLatency(point)->count();
        }
        if (isNamed) addBox(sample, point);
        if (const auto p99 = point.latency(Statistic::P99); p99 && !isNamed)
            tail.samples.push_back({.x = value.x, .y = p99->count()});
    }
    for (auto* each : {&curve, &mean, &tail}) {
        std::ranges::stable_sort(each->samples, {}, &Sample::x);
        if (!each->samples.empty()) plot.curves.push_back(std::move(*each));
    }
}

void addBestAndKnee(Plot& plot, const SettingCurve& curve) {
    const auto knee = curve.knee();
    const bool hasBest = !curve.isOfTraffic() && curve.scale != SettingScale::Names;
    if (knee)
        plot.landmarks.push_back(
            {curve.values[*knee].x, hasBest && knee == curve.best() ? "best, and knee" : "knee"});
    if (hasBest && knee != curve.best()) plot.landmarks.push_back({curve.values[curve.best()].x, "best"});
}

Plot curvesAgainst(const Run& run, const std::vector<SettingCurve>& curves, RateUnit unit) {
    const auto& first = curves.front();
    Plot plot{.title = first.isLatency ? "Latency" : "Bandwidth",
              .subtitle = qt((first.isLatency ? "median at " : "at ") + formatBytes(first.size)),
              .x = axisOf(run, first, unit),
              .y = {qt(nameOf(run.series[first.values.front().series].step.definition)),
                    first.isLatency ? Quantity::Time : quantityOf(unit), first.isLatency}};
    if (first.scale == SettingScale::Names)
        plot.subtitle += first.isLatency ? "; a box holds half of the samples, and its bar reaches p99"
                                         : "; a box holds half of the passes";
    for (int colour = 0; const auto& curve : curves) addCurve(plot, run, curve, colour++);
    if (curves.size() == 1) addBestAndKnee(plot, first);
    explainHollowMarkers(plot);
    return plot;
}

// The curves are of one test, and each is a row. The colours span at least a factor of two.
Plot heatMapAgainst(const Run& run, const std::vector<SettingCurve>& rows, const std::string& rowSetting,
                    RateUnit unit) {
    auto first = rows.front();
    first.others.erase(rowSetting);
    Plot plot{.title = labelOf(first),
              .subtitle = qt((first.isLatency ? "median at " : "at ") + formatBytes(first.size) +
                             "; yellow is slower"),
              .x = namedAxis(run, first.setting),
              .y = namedAxis(run, rowSetting)};
    const auto rangeOf = [](const Axis& axis, const std::string& name) {
        const auto place = static_cast<double>(axis.names.indexOf(qt(name)));
        return Range{place - 0.5, place + 0.5};
    };
    for (const auto& row : rows)
        for (const auto& value : row.values) {
            const bool few = run.series[value.series].pointAt(row.size)->hasFewSamples();
            const auto figure =
                formatQuantity(row.isLatency ? Quantity::Time : quantityOf(unit), value.figure);
            plot.cells.push_back({rangeOf(plot.x, value.name), rangeOf(plot.y, row.others.at(rowSetting)),
                                  std::log2(value.figure) * (row.isLatency ? 1 : -1),
                                  few ? figure + " *" : figure});
        }
    const auto [best, worst] = std::ranges::minmax(plot.cells, {}, &HeatCell::heat);
    for (auto& cell : plot.cells) cell.heat = (cell.heat - best.heat) / std::max(worst.heat - best.heat, 1.0);
    plot.y.title += " up the side";
    return plot;
}

} // namespace

std::vector<Plot> settingPlots(const Run& run, const std::vector<std::string>& settings,
                               std::optional<Bytes> size, RateUnit unit) {
    constexpr std::size_t mostPlots = 4;
    const bool isHeatMap = settings.size() == 2;
    std::map<std::pair<bool, QString>, std::vector<SettingCurve>> byPlot; // latencies first
    for (auto& curve : settingCurvesOf(run, settings.front(), size)) {
        auto whole = curve;
        if (isHeatMap && whole.others.erase(settings.back()) == 0) continue;
        byPlot[{!curve.isLatency, isHeatMap ? labelOf(whole) : ""}].push_back(std::move(curve));
    }
    std::vector<Plot> plots;
    for (const auto& [key, curves] : byPlot)
        if (plots.size() < mostPlots)
            plots.push_back(isHeatMap ? heatMapAgainst(run, curves, settings.back(), unit)
                                      : curvesAgainst(run, curves, unit));
    return plots;
}

} // namespace rdmascope
