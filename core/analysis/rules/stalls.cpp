// Messages that were held up.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rules.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

// There our own reports, and on a workstation the controller, have to interrupt the measurement.
bool hasNoSpareCpu(const EndView& end) {
    return end.node && std::ranges::count(end.node->cpus, true, &Cpu::allowed) <= 2;
}

// Ours are neither long nor regular.
bool mayBeOurOwn(const SeriesView& view, const Stalls& stalls) {
    constexpr Seconds longerThanOurs{0.1};
    return std::ranges::any_of(view.ends, hasNoSpareCpu) && stalls.waitedForCpu && stalls.process.empty() &&
           !stalls.period && stalls.typical < longerThanOurs;
}

// For TCP and for software RDMA, these kernel threads do part of the work.
bool mayCarryOurPackets(std::string_view process) {
    return process.starts_with("kworker/") || process.starts_with("ksoftirqd/");
}

// Any machine has a few stalls of some milliseconds.
bool matters(const SeriesView& view, const Stalls& stalls) {
    constexpr Seconds longAlone{0.05}, longIfRepeated{0.02}, longIfRegular{0.001};
    constexpr std::size_t repeated = 3;
    constexpr double greedyShare = 0.1;
    const auto activity = totalActivity(view.series, stalls.place.end);
    if (!stalls.process.empty() && !mayCarryOurPackets(stalls.process) &&
        activity.waited >= activity.elapsed * greedyShare)
        return true;
    if (stalls.period && std::ranges::none_of(view.ends, hasNoSpareCpu) && stalls.typical >= longIfRegular)
        return true;
    return stalls.typical >= (stalls.outliers.size() >= repeated ? longIfRepeated : longAlone);
}

std::string remedyFor(const SeriesView& view, const Stalls& stalls) {
    const auto& node = view.ends.at(stalls.place.end).name();
    if (!stalls.process.empty())
        return fmt::format("Keep that process off the CPU, or measure on another with --on {}:cpu=N.", node);
    if (stalls.place.where == Where::Host)
        return fmt::format(
            "Look on {} for a timer, a CPU quota, a hypervisor or firmware that acts at those "
            "times. `rdmascope show --timeline` lists them.",
            node);
    if (stalls.place.where == Where::Network)
        return "Look in the switches' logs for a link that went down, for drops or for pauses at those "
               "times. `rdmascope show --timeline` lists them.";
    return "A verbs or TCP ping-pong that polls can place them.";
}

FindingText stallsText(const SeriesView& view, const std::vector<Stalls>& kinds) {
    constexpr std::size_t mostKinds = 3;
    const auto& first = kinds.front();
    const auto* longest = std::ranges::max(first.outliers, {}, &Outlier::latency);
    auto evidence = fmt::format("They cost {} in {}. The longest of them: {}", formatTime(first.total),
                                view.step.test, storyOf(view.series, *longest));
    for (std::size_t index = 1; index < std::min(kinds.size(), mostKinds); ++index)
        evidence += fmt::format(" Also {}.", describe(view.series, kinds[index]));
    auto message = describe(view.series, first) + ".";
    if (message.starts_with('a')) message.front() = 'A';
    return {.message = message,
            .evidence = evidence,
            .remedy = remedyFor(view, first),
            .place = first.place.where == Where::Host ? Place::Cpu : Place::Fabric,
            .stalls = StallPattern{first.place.where, first.period}};
}

} // namespace

void checkStalls(const SeriesView& view, FindingSink& sink) {
    // A queue is what a load or too many probes are meant to build.
    if (view.series.outliers.empty() || involvesLoad(view.step.purpose) || isSaturated(view.series)) return;
    auto kinds = stallsOf(view.series);
    std::erase_if(kinds, [&](const Stalls& stalls) { return !matters(view, stalls); });
    if (kinds.empty()) return sink.passed(RuleId::Stalls);
    std::erase_if(kinds, [&](const Stalls& stalls) { return mayBeOurOwn(view, stalls); });
    if (kinds.empty())
        return sink.unchecked(RuleId::Stalls,
                              "With no CPU to spare, the stalls cannot be told from our own reports.");
    const auto place = kinds.front().place;
    const auto nodes =
        place.where == Where::Host ? std::vector{view.ends.at(place.end).name()} : view.nodes();
    sink.raise(
        {RuleId::Stalls, Severity::Warning, nodes, fmt::format("{} {}", nameOf(place.where), join(nodes))},
        [&] { return stallsText(view, kinds); });
}

} // namespace rdmascope::rules
