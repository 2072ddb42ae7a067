// A series against clock time.
#include "app/gui/charts/runplots.h"

#include "app/gui/theme/plaintext.h"
#include "core/analysis/wording.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace rdmascope {
namespace {

constexpr std::size_t mostColumns = 300;
constexpr std::size_t mostStallsDrawn = 100; // the longest
constexpr std::size_t drawnWithoutStalls = 10;

double timeOnAxis(const Series& series, Seconds at) {
    return clockTimeOf(series, at).value_or(at).count();
}

Range spanOf(const PassFigures& pass) {
    const double end = (pass.clockTime == Seconds(0) ? pass.at : pass.clockTime).count();
    return {end - pass.elapsed.count(), end};
}

Range spanOf(const Series& series) {
    Range whole{HUGE_VAL, -HUGE_VAL};
    for (const auto& point : series.points)
        for (const auto& pass : point.passes)
            whole = {std::min(whole.low, spanOf(pass).low), std::max(whole.high, spanOf(pass).high)};
    return whole;
}

// Passes that are narrower than a column share one.
std::vector<HeatCell> cellsOf(const Series& series) {
    const auto whole = spanOf(series);
    const double width = std::max((whole.high - whole.low) / mostColumns, 1e-6);
    std::map<std::tuple<long, long, std::uint32_t>, double> counts; // by first and last column, and band
    double most = 1;
    for (const auto& point : series.points)
        for (const auto& pass : point.passes) {
            const auto first = std::lround((spanOf(pass).low - whole.low) / width);
            const auto last = std::max(std::lround((spanOf(pass).high - whole.low) / width), first + 1);
            for (const auto& band : pass.bands)
                most = std::max(most, counts[{first, last, band.index}] += band.samples);
        }
    std::vector<HeatCell> cells;
    cells.reserve(counts.size());
    const auto timeOf = [&](long column) { return whole.low + static_cast<double>(column) * width; };
    const auto edgeOf = [](std::uint32_t band) { return std::exp2(band / LatencyBand::perOctave); };
    for (const auto& [place, count] : counts) {
        const auto [first, last, band] = place;
        cells.push_back({{timeOf(first), timeOf(last)},
                         {edgeOf(band), edgeOf(band + 1)},
                         std::log1p(count) / std::log1p(most)});
    }
    return cells;
}

// A long soak has more passes than the chart has pixels. Of neighbours the worst is drawn, so that no spike
// is averaged away.
Curve lineOf(const Trace& trace, const Point& point) {
    const bool isLatency = trace.series->step.isLatency();
    const auto badness = [&](const PassFigures& pass) {
        return isLatency ? pass.median.count() : -pass.rate.bytesPerSecond;
    };
    auto curve = curveOf(trace);
    curve.label = qt((isLatency ? "median at " : "at ") + formatBytes(point.bytes) +
                     fewSamplesNote(point.fewSamples()));
    const std::span passes(point.passes);
    const auto stride = passes.size() / mostColumns + 1;
    for (std::size_t first = 0; first < passes.size(); first += stride) {
        const auto& worst = *std::ranges::max_element(
            passes.subspan(first, std::min(stride, passes.size() - first)), {}, badness);
        curve.samples.push_back({.x = (spanOf(worst).low + spanOf(worst).high) / 2,
                                 .y = std::abs(badness(worst)),
                                 .note = isLatency ? qt("max " + formatTime(worst.max)) : QString()});
    }
    return curve;
}

void addOutliers(Plot& plot, const Trace& trace) {
    const auto& series = *trace.series;
    auto outliers = series.outliers;
    const auto hasStalled = [&](const Outlier& one) { return isStall(series, one); };
    std::ranges::sort(outliers, std::greater(),
                      [&](const Outlier& one) { return std::pair(hasStalled(one), delayOf(series, one)); });
    const std::size_t stalls = std::ranges::count_if(outliers, hasStalled);
    outliers.resize(stalls == 0 ? std::min(outliers.size(), drawnWithoutStalls)
                                : std::min(stalls, mostStallsDrawn));
    std::ranges::sort(outliers, {}, &Outlier::at);
    std::map<DelayPlace, std::vector<Sample>> byPlace;
    for (const auto& outlier : outliers)
        byPlace[placeOf(series, outlier)].push_back({.x = timeOnAxis(series, outlier.at),
                                                     .y = outlier.latency.count(),
                                                     .note = qt(formatBytes(outlier.bytes)),
                                                     .story = qt(storyOf(series, outlier))});
    for (auto& [place, samples] : byPlace) {
        const int colour =
            place.where == Where::Host ? (place.end == 0 ? 1 : 2) : (place.where == Where::Network ? 3 : 4);
        plot.curves.push_back({.label = place.where == Where::Unknown
                                            ? "slow, and not placed"
                                            : qt("held up " + describe(series, place)),
                               .colour = trace.colour + colour,
                               .id = trace.id,
                               .samples = std::move(samples),
                               .joined = false});
    }
}

struct LaneKind {
    const char* name;
    double (*amount)(const Activity& span);
    bool isTime;
};

// The likeliest causes first.
constexpr auto laneKinds = std::to_array<LaneKind>({
    {"waiting for the CPU", [](const Activity& span) { return span.waited.count(); }, true},
    {"retransmissions", [](const Activity& span) { return static_cast<double>(span.retransmissions); },
     false},
    {"pauses", [](const Activity& span) { return static_cast<double>(span.pauses); }, false},
    {"throttled", [](const Activity& span) { return span.throttled.count(); }, true},
    {"stolen by the hypervisor", [](const Activity& span) { return span.stolen.count(); }, true},
    {"interrupts", [](const Activity& span) { return static_cast<double>(span.interrupts); }, false},
    {"page faults", [](const Activity& span) { return static_cast<double>(span.pageFaults); }, false},
});

std::optional<Lane> laneOf(const Series& series, std::size_t end, const LaneKind& kind) {
    constexpr double leastShare = 0.01;
    Lane lane;
    double peak = 0;
    for (const auto& span : series.activity) {
        if (span.end != end || kind.amount(span) == 0 || span.elapsed <= Seconds(0)) continue;
        const double time = timeOnAxis(series, span.at), perSecond = kind.amount(span) / span.elapsed.count();
        lane.spans.push_back({.x = {time - span.elapsed.count(), time}, .heat = perSecond});
        peak = std::max(peak, perSecond);
    }
    if (peak < leastShare) return std::nullopt;
    for (auto& span : lane.spans) span.heat /= peak;
    lane.label = qt(series.step.ends[end].node) + " · " + kind.name + ", up to " +
                 qt(kind.isTime ? formatShare(std::min(peak, 1.0)) : formatPerSecond(peak));
    return lane;
}

std::vector<Lane> lanesOf(const Series& series) {
    constexpr std::size_t mostLanes = 6;
    std::vector<Lane> lanes;
    for (const auto& kind : laneKinds)
        for (std::size_t end = 0; end < series.step.ends.size() && lanes.size() < mostLanes; ++end)
            if (auto lane = laneOf(series, end, kind)) lanes.push_back(std::move(*lane));
    return lanes;
}

} // namespace

Plot timelinePlot(const std::vector<Trace>& traces, Bytes size, RateUnit unit) {
    Plot plot{.emptyText = "No passes were recorded. Other tools' files have none."};
    auto trace = std::ranges::find(traces, true, &Trace::emphasised);
    if (trace == traces.end()) trace = traces.begin();
    if (trace == traces.end() || trace->series->points.empty() || trace->series->points.front().reported)
        return plot;
    const auto& series = *trace->series;
    const bool isLatency = series.step.isLatency();
    plot.title = isLatency ? "Latency" : "Bandwidth";
    plot.x = clockTimeOf(series, {}) ? Axis{"UTC", Quantity::Clock} : Axis{"Time", Quantity::Elapsed};
    plot.x.range = spanOf(series);
    plot.y = {qt(nameOf(series.step.definition)), isLatency ? Quantity::Time : quantityOf(unit), isLatency};
    plot.cells = cellsOf(series);
    plot.subtitle = trace->label;
    if (!plot.cells.empty())
        plot.subtitle +=
            series.points.size() == 1 ? " · darker is more samples" : " · all sizes; darker is more samples";
    const auto* point = series.pointAt(size);
    plot.curves.push_back(lineOf(*trace, point ? *point : series.points.front()));
    addOutliers(plot, *trace);
    plot.lanes = lanesOf(series);
    return plot;
}

} // namespace rdmascope
