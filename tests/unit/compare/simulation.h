// Runs whose true figures are known, with noise like that of a machine that has two speeds.
#pragma once

#include "core/base/text.h"
#include "core/model/event.h"

#include <random>

namespace rdmascope::test {

struct Noise {
    double flip = 1.3;        // half of all connections are this much slower
    double connection = 0.02; // the spread of connections beside that
    double pass = 0.02;
    double disturbed = 0.02; // the share of passes that take three times as long
};

inline constexpr Noise quiet{1, 0.003, 0.003, 0};

// The true latency in nanoseconds, or the time of one message; nothing where the set-up fails at that size.
using Truth = std::function<std::optional<double>(const Variant& variant, Bytes size)>;

inline Plan planWith(const std::vector<std::string>& assignments,
                     std::vector<std::string> nodes = {"n01", "n02"}) {
    Plan plan{.nodes = std::move(nodes)};
    valueOrThrow(plan.settings.set(key::test, "tcp.lat"));
    valueOrThrow(plan.settings.set(key::sizes, "8,256,4K"));
    for (const auto& assignment : assignments) {
        const auto [name, value] = splitAssignment(assignment);
        valueOrThrow(plan.settings.setAsTyped(name, value));
    }
    return plan;
}

inline Visit visitTaking(double nanoseconds, bool latency) {
    constexpr std::uint64_t messages = 20;
    Visit visit{.elapsed = Nanoseconds(nanoseconds * messages), .messages = messages};
    if (latency)
        visit.latency = Histogram::of(std::vector(messages, static_cast<std::uint64_t>(nanoseconds * 1000)));
    return visit;
}

inline void simulateSeries(Run& run, const Variant& variant, const std::string& test, const Truth& truth,
                           const Noise& noise, std::mt19937& random) {
    const bool latency = test.ends_with(".lat");
    const auto index = run.series.size();
    const Step step{.test = test,
                    .definition = !latency                 ? Definition::OneWay
                                  : contains(test, "read") ? Definition::WholeOperation
                                                           : Definition::HalfRoundTrip,
                    .variant = variant.label,
                    .ends = {{.node = variant.nodes.front()}, {.node = variant.nodes.back()}},
                    .settings = variant.settings,
                    .sizes = valueOrThrow(parseSizes(variant.settings[key::sizes]))};
    reduce(run, SeriesPlanned{step});
    std::normal_distribution normal;
    std::uniform_real_distribution uniform;
    std::optional<Failure> failure;
    const int rounds = variant.settings[key::rounds].value_or(1);
    for (int round = 0; round < rounds; ++round) {
        const double connection =
            (uniform(random) < 0.5 ? noise.flip : 1) * std::exp(noise.connection * normal(random));
        for (int pass = 0; pass < (rounds == 1 ? 8 : 1); ++pass)
            for (const auto size : step.sizes) {
                const auto time = truth(variant, size);
                if (!time)
                    failure = Failure{.kind = FailureKind::Stalled, .cause = "It hung.", .bytes = size};
                if (!time) continue;
                auto visit = visitTaking(*time * connection * std::exp(noise.pass * normal(random)) *
                                             (uniform(random) < noise.disturbed ? 3 : 1),
                                         latency);
                visit.bytes = size;
                visit.round = round;
                reduce(run, Visited{SeriesId(index), visit});
            }
    }
    reduce(run, SeriesEnded{SeriesId(index), failure});
}

inline Run simulate(const Plan& plan, const Truth& truth, const Noise& noise = quiet, unsigned seed = 1) {
    std::mt19937 random(seed);
    Run run;
    reduce(run, RunStarted{.startedAt = "2026-03-01T09:30:00Z", .plan = plan});
    for (const auto& variant : variantsOf(plan))
        for (const auto& test : split(variant.settings[key::test], ","))
            simulateSeries(run, variant, test, truth, noise, random);
    reduce(run, RunEnded{outcomeOf(run)});
    return run;
}

inline Truth always(double nanoseconds) {
    return [=](const Variant&, Bytes) { return nanoseconds; };
}

} // namespace rdmascope::test
