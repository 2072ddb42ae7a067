#include "core/analysis/outliers.h"

#include "core/analysis/figures.h"

#include <algorithm>

namespace rdmascope {
namespace {

Seconds wholeTrip(const Series& series, Nanoseconds latency) {
    return series.step.definition == Definition::HalfRoundTrip ? 2 * latency : latency;
}

Nanoseconds usualLatencyOf(const Series& series, const Outlier& outlier) {
    const auto* point = series.pointAt(outlier.bytes);
    return point ? typicalLatency(*point).value_or(outlier.latency) : outlier.latency;
}

} // namespace

bool needsLastEnd(const Series& series) {
    const auto* test = series.step.spec();
    return !test || test->transport != TransportId::Verbs ||
           (test->operation != Operation::Read && test->operation != Operation::Atomic);
}

Seconds delayOf(const Series& series, const Outlier& outlier) {
    return wholeTrip(series, outlier.latency - usualLatencyOf(series, outlier));
}

bool isStall(const Series& series, const Outlier& outlier) {
    return isStall(outlier.latency, usualLatencyOf(series, outlier));
}

DelayPlace placeOf(const Series& series, const Outlier& outlier) {
    const auto usual = wholeTrip(series, usualLatencyOf(series, outlier));
    const auto delay = delayOf(series, outlier);
    if (delay < 3 * usual || series.step.ends.empty()) return {};
    // An end also does not poll while it does its usual work.
    const auto shareOf = [&](std::optional<Nanoseconds> heldUp) {
        return heldUp ? std::optional((*heldUp - usual) / delay) : std::nullopt;
    };
    const auto first = shareOf(outlier.firstHeldUp);
    const auto last = needsLastEnd(series) ? shareOf(outlier.lastHeldUp) : 0;
    // A gap that is far longer than the trip lay between two probes, and may have ended before this one.
    if (last > 2 && first < 0.5 && series.step.definition == Definition::RoundTripFromDue) return {};
    // A library that yields while it waits takes both ends off their CPUs.
    if (outlier.inBlockingCall && first >= 0.5 && last >= 0.5) return {};
    if (std::max(first, last) >= 0.5) return {Where::Host, first >= last ? 0 : series.step.ends.size() - 1};
    if (first && last && !outlier.inBlockingCall && std::max(first, last) < 0.25) return {Where::Network};
    return {};
}

std::optional<Activity> activityDuring(const Series& series, const Outlier& outlier, std::size_t end) {
    const auto tripEnd = outlier.at + wholeTrip(series, outlier.latency);
    std::optional<Activity> total;
    for (const auto& span : series.activity) {
        if (span.end != end || span.at < outlier.at || span.at - span.elapsed > tripEnd) continue;
        if (total)
            total->add(span);
        else
            total = span;
    }
    return total;
}

Activity totalActivity(const Series& series, std::size_t end) {
    Activity total{.end = end};
    Seconds watched{};
    std::map<std::string, Seconds> waitedFor;
    for (const auto& span : series.activity) {
        if (span.end != end) continue;
        total.add(span);
        total.cpu = span.cpu;
        watched += span.elapsed;
        if (!span.process.empty()) waitedFor[span.process] += span.waited;
    }
    total.elapsed = watched; // without the time between its rounds
    const auto most = std::ranges::max_element(waitedFor, {}, [](const auto& entry) { return entry.second; });
    total.process = most != waitedFor.end() && most->second >= total.waited / 3 ? most->first : "";
    return total;
}

// By the nearest pass, since a resumed run has gaps in its clock time.
std::optional<Seconds> clockTimeOf(const Series& series, Seconds at) {
    const PassFigures* nearest = nullptr;
    for (const auto& point : series.points) {
        if (point.passes.empty()) continue;
        const auto next = std::ranges::lower_bound(point.passes, at, {}, &PassFigures::at);
        const auto& pass = next == point.passes.end() ? point.passes.back() : *next;
        if (!nearest || abs(pass.at - at) < abs(nearest->at - at)) nearest = &pass;
    }
    if (!nearest || nearest->clockTime == Seconds(0)) return std::nullopt;
    return nearest->clockTime + (at - nearest->at);
}

} // namespace rdmascope
