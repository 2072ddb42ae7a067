#include "core/engine/remaining.h"

#include "core/analysis/figures.h"
#include "core/transport/transport.h"

#include <algorithm>

namespace rdmascope {
namespace {

constexpr int usualPasses = 8;
constexpr int mostPlannedPasses = 1000; // the agent adds more where its visits would be too long
constexpr Seconds usualVisit{0.25};

std::uint64_t samplesOfOneIteration(const Step& step) {
    const auto& test = *step.spec();
    const std::uint64_t pairs = test.isCollective() ? 1 : transportOf(step).processesPerEnd(step);
    return pairs * (test.metric == Metric::TwoWayBandwidth ? 2 : 1);
}

// A lost ping is made again, but a lost message of a stream is not.
std::uint64_t iterationsDoneAt(const Series& series, Bytes size) {
    const auto* point = series.pointAt(size);
    if (!point) return 0;
    return (point->samples + (series.step.isLatency() ? 0 : point->lost)) /
           samplesOfOneIteration(series.step);
}

// The part of a total that is due by the end of a round. The first rounds take the remainder.
std::uint64_t dueBy(Round round, std::uint64_t total) {
    const std::uint64_t rounds = round.number + 1;
    return total / round.count * rounds + std::min(total % round.count, rounds);
}

int passesDone(const Series& series) {
    return series.points.empty() ? 0 : static_cast<int>(series.points.front().passes.size());
}

} // namespace

Seconds timeMeasured(const Point& point, Round round) {
    Seconds time{};
    for (const auto& pass : point.passes)
        if (pass.round == round.number) time += pass.elapsed;
    return time;
}

Seconds timeMeasured(const Series& series, Round round) {
    Seconds time{};
    for (const auto& point : series.points) time += timeMeasured(point, round);
    return time;
}

std::optional<RoundSpec> remainingOf(const Series& series, Round round) {
    const auto& step = series.step;
    const auto isPastRound = [&](const Point& point) { return point.passes.back().round > round.number; };
    if (std::ranges::any_of(series.points, isPastRound)) return std::nullopt;
    RoundSpec roundSpec{.round = round.number,
                        .firstPass = passesDone(series),
                        .passes = round.brief ? 1 : std::max(usualPasses / round.count, 1)};
    const auto iterations = step.settings[key::iters];
    if (!iterations) {
        roundSpec.budget = std::max(step.budget / round.count - timeMeasured(series, round), Seconds(0));
        const auto filling = roundSpec.budget / (usualVisit * step.sizes.size());
        roundSpec.passes = static_cast<int>(std::clamp<double>(filling, roundSpec.passes, mostPlannedPasses));
        return roundSpec;
    }
    for (const auto size : step.sizes) roundSpec.iterationsDone.push_back(iterationsDoneAt(series, size));
    const auto due = dueBy(round, *iterations);
    const auto doneAtAllSizes = std::ranges::min(roundSpec.iterationsDone);
    if (doneAtAllSizes >= due) return std::nullopt;
    roundSpec.iterations = due - doneAtAllSizes;
    for (auto& done : roundSpec.iterationsDone) done -= doneAtAllSizes;
    return roundSpec;
}

std::uint64_t samplesMissing(const Step& step, const Point& point, Round round) {
    if (step.settings.has(key::time) || step.settings.has(key::iters)) return 0;
    const auto due = dueBy(round, enoughSamples);
    return due - std::min(point.samples, due);
}

std::optional<std::pair<Bytes, RoundSpec>> topUpOf(const Series& series, Round round) {
    const auto& step = series.step;
    const auto* point = leadingPoint(series);
    auto samples = point ? samplesMissing(step, *point, round) : 0;
    if (samples == 0) return std::nullopt;
    // A shorter stream than the others would spend more of its time in filling and draining.
    if (!step.isLatency()) samples = std::max(samples, point->passes.front().samples);
    const auto each = samplesOfOneIteration(step);
    const RoundSpec roundSpec{.round = round.number,
                              .firstPass = static_cast<int>(point->passes.size()),
                              .iterations = (samples + each - 1) / each};
    return std::pair(point->bytes, roundSpec);
}

double shareDone(const Series& series) {
    const auto& step = series.step;
    const auto iterations = step.settings[key::iters];
    double share = 0;
    for (const auto& point : series.points) {
        if (iterations)
            share += static_cast<double>(iterationsDoneAt(series, point.bytes)) / *iterations /
                     static_cast<double>(step.sizes.size());
        else
            share += point.elapsed / step.budget;
    }
    return std::min(share, 1.0);
}

} // namespace rdmascope
