#include "core/engine/timeleft.h"

#include "core/analysis/figures.h"
#include "core/engine/remaining.h"
#include "core/transport/transport.h"

#include <algorithm>

namespace rdmascope {
namespace {

// Of one round trip, or of one message of a stream.
Seconds messageTime(const Step& step, Bytes size, const PathPace& pace) {
    const auto onTheWire = pace.perByte * static_cast<double>(size.count);
    if (!step.isLatency()) return onTheWire;
    if (step.definition == Definition::RoundTripFromDue) return Seconds(1.0 / *step.settings[key::rate]);
    return pace.roundTrip + onTheWire * (step.isEchoed() ? 2 : 1);
}

// With its warm-up. Whatever the budget, it has three round trips, or two streams of two messages.
Seconds shortestVisit(const Step& step, Bytes size, const PathPace& pace, int rounds) {
    const auto iterations = step.settings[key::iters];
    const double fewest = step.isLatency() ? 3 : 4;
    const double messages = iterations ? static_cast<double>(*iterations) / rounds + 2 : fewest;
    const auto sending = messageTime(step, size, pace) * messages;
    if (step.isLatency()) return sending;
    return std::max(sending, shortestStream(step.spec()->metric, pace.roundTrip) * 1.3);
}

// The headline size of a stream is its fastest, which is not known beforehand.
Seconds topUpTime(const Series& series, const PathPace& pace) {
    const auto& step = series.step;
    const auto* point = leadingPoint(series);
    const bool hasAllSizes = series.points.size() == step.sizes.size();
    if (point && (hasAllSizes || step.isLatency()))
        return messageTime(step, point->bytes, pace) * samplesMissing(step, *point, {});
    const auto size = step.isLatency() ? step.sizes.front() : Bytes{step.sizes.back().count / 4};
    return messageTime(step, size, pace) * samplesMissing(step, {}, {});
}

} // namespace

std::optional<PathPace> paceOf(const Run& run) {
    constexpr Bytes largeMessage{16U << 10U};
    std::optional<Seconds> roundTrip;
    PathPace pace;
    Bytes largestSeen, largestPlanned;
    for (const auto& series : run.series) {
        const auto& step = series.step;
        if (!hasEnded(series.status) && !step.sizes.empty())
            largestPlanned = std::max(largestPlanned, step.sizes.back());
        if (series.points.empty() || involvesLoad(step.purpose)) continue;

        const double crossings = step.definition == Definition::HalfRoundTrip ? 2 : 1;
        const auto &smallest = series.points.front(), &largest = series.points.back();
        if (const auto latency = typicalLatency(smallest); latency && smallest.bytes < largeMessage)
            roundTrip = std::min<Seconds>(roundTrip.value_or(Seconds::max()), *latency * crossings);
        if (largest.bytes <= largestSeen) continue;
        largestSeen = largest.bytes;
        if (const auto rate = largest.rate(); rate > Rate{0})
            pace.perByte = Seconds(1 / rate->bytesPerSecond);
        else if (const auto latency = typicalLatency(largest))
            pace.perByte =
                std::max<Seconds>(*latency - roundTrip.value_or(Seconds(0)) / crossings, Seconds(0)) /
                static_cast<double>(largest.bytes.count);
    }
    if (largestSeen < std::min(largestPlanned, largeMessage)) return std::nullopt;
    pace.roundTrip = roundTrip.value_or(Seconds(0));
    return pace;
}

SeriesTime timeOf(const Series& series, const PathPace& pace, int rounds) {
    const auto& step = series.step;
    if (step.sizes.empty() || step.purpose == Purpose::Load) return {};
    int round = 0;
    for (const auto& point : series.points)
        if (!point.passes.empty()) round = std::max(round, point.passes.back().round);

    Seconds pass{}, restOfPass{};
    for (const auto size : step.sizes) {
        const auto visit = shortestVisit(step, size, pace, rounds);
        const auto* point = series.pointAt(size);
        pass += visit;
        if (!point || point->passes.empty() || point->passes.back().round < round) restOfPass += visit;
    }
    const auto startUp = transportOf(step).overheads().startUp;
    const auto topUp = topUpTime(series, pace);
    const auto budget = step.settings.has(key::iters) ? Seconds(0) : step.budget / rounds;
    const auto oneRound = startUp + std::max(budget, pass);

    SeriesTime time{.whole = oneRound * rounds + topUp};
    if (hasEnded(series.status)) return time;
    if (series.points.empty()) {
        time.left = time.whole;
    } else if (step.settings.has(key::iters)) {
        time.left = time.whole * (1 - shareDone(series));
    } else {
        const auto restOfBudget = budget - timeMeasured(series, {round, rounds});
        time.left = std::max(restOfBudget, restOfPass) + oneRound * (rounds - round - 1) + topUp;
    }
    return time;
}

} // namespace rdmascope
