#include "core/analysis/figures.h"

#include "core/analysis/path.h"
#include "core/analysis/peercommand.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

std::string atSize(const Point& point) {
    return point.sizeKnown() ? " at " + formatBytes(point.bytes) : "";
}

std::string latencyHeadline(const Run& run, const Series& series, const Point& point) {
    const auto typical = *typicalLatency(point);
    auto text = leadingFigure(series);
    if (const auto p99 = point.latency(Statistic::P99)) text += " · p99 " + formatTime(*p99);
    if (const auto slowest = point.slowestRank()) text += " · slowest rank " + formatTime(*slowest);
    if (const auto osu = point.osuLatency())
        text += fmt::format(" · {} {}", peerProgram(series.step), formatTime(*osu));
    const auto* twin = idleTwin(run, series);
    const auto* idle = twin ? twin->pointAt(point.bytes) : nullptr;
    if (const auto quiet = idle ? typicalLatency(*idle) : std::nullopt)
        text += fmt::format(" · under load, {:.1f}× the idle {}{}", typical / *quiet, formatTime(*quiet),
                            fewSamplesNote(*idle));
    return text;
}

std::string bandwidthHeadline(const Run& run, const Series& series, const Point& point, RateUnit unit) {
    auto rate = *point.rate();
    auto text = leadingFigure(series, unit);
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
    if (const auto osu = point.osuRate())
        text += fmt::format(" · {} {}", peerProgram(series.step), formatRate(*osu, unit));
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

std::optional<Bytes> judgedSize(const Series& series) {
    const auto& step = series.step;
    if (!step.sizes.empty()) return step.isLatency() ? step.sizes.front() : step.sizes.back();
    if (series.points.empty()) return std::nullopt;
    return step.isLatency() ? series.points.front().bytes : series.points.back().bytes;
}

const Point* judgedPoint(const Series& series) {
    const auto size = judgedSize(series);
    return size ? series.pointAt(*size) : nullptr;
}

std::string describeFewSamples(const Point& point) {
    if (!point.hasFewSamples()) return {};
    return fmt::format("only {} sample{}", point.samples, point.samples == 1 ? "" : "s");
}

std::string fewSamplesNote(const Point& point) {
    return point.hasFewSamples() ? fmt::format(" ({})", describeFewSamples(point)) : "";
}

std::string leadingFigure(const Series& series, RateUnit unit) {
    const auto* point = leadingPoint(series);
    if (!point) return {};
    if (!series.step.isLatency())
        return formatRate(*point->rate(), unit) + atSize(*point) + fewSamplesNote(*point);
    const auto* test = findTest(series.step.test);
    auto text = (point->latency(Statistic::Median) ? "" : "mean ") + formatTime(*typicalLatency(*point));
    if (!test || test->operation != Operation::Barrier) text += atSize(*point);
    return text + fewSamplesNote(*point);
}

std::string describeEnds(std::string_view test, const std::vector<std::string>& nodes) {
    if (nodes.size() > 2) return fmt::format("{} nodes", nodes.size());
    const auto* spec = findTest(test);
    return join(nodes, spec && spec->isCollective() ? ", " : " → ");
}

std::string describeEnds(const Step& step) {
    std::vector<std::string> nodes(step.ends.size());
    std::ranges::transform(step.ends, nodes.begin(), &End::node);
    return describeEnds(step.test, nodes);
}

std::string describeCause(const Failure& failure) {
    return failure.node.empty() ? failure.cause : failure.node + ": " + failure.cause;
}

bool isIncast(const Run& run, const Step& step) {
    return step.purpose == Purpose::Measure && run.plan.settings.has(key::pairs) &&
           run.plan.settings[key::pairs] == "incast";
}

std::vector<const Series*> incastSenders(const Run& run, const Series& series) {
    std::vector<const Series*> senders;
    for (const auto& other : run.series)
        if (other.step.purpose == Purpose::Measure && other.step.test == series.step.test &&
            other.step.variant == series.step.variant && other.step.to() == series.step.to() &&
            !other.points.empty() && other.resumesBefore == series.resumesBefore)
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
