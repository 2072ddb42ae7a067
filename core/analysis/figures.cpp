#include "core/analysis/figures.h"

#include "core/analysis/path.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

std::string atSize(const Point& point) {
    return point.sizeKnown() ? " at " + formatBytes(point.bytes) : "";
}

std::string latencyHeadline(const Run& run, const Series& series, const Point& point) {
    const auto typical = *typicalLatency(point);
    const auto* test = findTest(series.step.test);
    auto text = (point.latency(Statistic::Median) ? "" : "mean ") + formatTime(typical);
    if (!test || test->operation != Operation::Barrier) text += atSize(point);
    if (const auto p99 = point.latency(Statistic::P99)) text += " · p99 " + formatTime(*p99);
    if (const auto slowest = point.slowestRank()) text += " · slowest rank " + formatTime(*slowest);
    const auto* twin = idleTwin(run, series);
    const auto* idle = twin ? twin->pointAt(point.bytes) : nullptr;
    if (const auto quiet = idle ? typicalLatency(*idle) : std::nullopt)
        text += fmt::format(" · under load, {:.1f}× the idle {}", typical / *quiet, formatTime(*quiet));
    return text;
}

std::string bandwidthHeadline(const Run& run, const Series& series, const Point& point, RateUnit unit) {
    auto rate = *point.rate();
    auto text = formatRate(rate, unit) + atSize(point);
    if (isIncast(run, series.step)) {
        const auto senders = incastSenders(run, series);
        const auto total = totalRate(senders, point.bytes);
        text += fmt::format(", {} of the {} that {} sent to {}",
                            formatShare(rate.bytesPerSecond / total.bytesPerSecond), formatRate(total, unit),
                            senders.size(), series.step.to());
    } else if (const auto ceiling = ceilingOf(run, series)) {
        text += fmt::format(", {} of {}", formatShare(rate.bytesPerSecond / ceiling->rate.bytesPerSecond),
                            ceiling->hop.starts_with("PCIe") ? ceiling->hop : "the link");
    }
    return text;
}

} // namespace

std::optional<Nanoseconds> typicalLatency(const Point& point) {
    const auto median = point.latency(Statistic::Median);
    return median ? median : point.latency(Statistic::Mean);
}

const Point* leadingPoint(const Series& series) {
    const Point* leading = nullptr;
    for (const auto& point : series.points) {
        if (series.step.isLatency()) {
            if (typicalLatency(point)) return &point;
        } else if (point.rate() > Rate{0} && (!leading || point.rate() > leading->rate())) {
            leading = &point;
        }
    }
    return leading;
}

bool isIncast(const Run& run, const Step& step) {
    return step.purpose == Purpose::Measure && run.plan.settings.has("pairs") &&
           run.plan.settings.text("pairs") == "incast";
}

std::vector<const Series*> incastSenders(const Run& run, const Series& series) {
    std::vector<const Series*> senders;
    for (const auto& other : run.series)
        if (other.step.purpose == Purpose::Measure && other.step.test == series.step.test &&
            other.step.variant == series.step.variant && other.step.to() == series.step.to())
            senders.push_back(&other);
    return senders;
}

Rate totalRate(const std::vector<const Series*>& senders, Bytes size) {
    Rate total;
    for (const auto* sender : senders)
        if (const auto* point = sender->pointAt(size))
            total.bytesPerSecond += point->rate().value_or(Rate{}).bytesPerSecond;
    return total;
}

const Series* idleTwin(const Run& run, const Series& series) {
    if (series.step.purpose != Purpose::UnderLoad) return nullptr;
    const auto twin = std::ranges::find_if(run.series, [&](const Series& other) {
        return other.step.purpose == Purpose::Measure && other.step.test == series.step.test &&
               other.step.from() == series.step.from() && other.step.to() == series.step.to() &&
               other.step.variant == series.step.variant;
    });
    return twin == run.series.end() ? nullptr : &*twin;
}

std::string pairKey(const Step& step) {
    return fmt::format("{}\n{}\n{}\n{}", step.test, describe(step.variant), step.from(), step.to());
}

std::string formatShare(double fraction) {
    return fmt::format("{:.0f}%", 100 * fraction);
}

std::string headline(const Run& run, const Series& series, RateUnit unit) {
    const auto* point = leadingPoint(series);
    if (!point) return {};
    return series.step.isLatency() ? latencyHeadline(run, series, *point)
                                   : bandwidthHeadline(run, series, *point, unit);
}

} // namespace rdmascope
