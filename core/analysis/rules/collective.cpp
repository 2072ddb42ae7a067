// Who is to blame for a collective that hung. All its ranks wait for each other, so only the trials between
// its first node and each other one can tell.
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

struct PairTrials {
    std::size_t count = 0;
    std::vector<std::string> silent; // the nodes that the first one got nothing through to
};

PairTrials pairTrialsOf(const SeriesView& view, const std::vector<const Trial*>& trials) {
    PairTrials pairs;
    for (const auto* trial : trials) {
        if (trial->ends.size() != 2 || trial->test == view.step.test) continue;
        ++pairs.count;
        if (!trial->arrived) pairs.silent.push_back(trial->ends[1].node);
    }
    return pairs;
}

std::vector<std::string> nodesToBlame(const SeriesView& view, const PairTrials& pairs) {
    if (pairs.silent.size() < pairs.count) return pairs.silent;
    if (pairs.count > 1) return {view.step.from()};
    return {view.step.from(), pairs.silent.front()}; // one trial cannot tell its two ends apart
}

std::string whatStopped(const SeriesView& view) {
    const auto& size = view.series.failure->bytes;
    const bool hasSize = size && view.test->hasSizes();
    return fmt::format("{} {} stopped{}", view.step.test, view.where(),
                       hasSize ? " at " + formatBytes(*size) : "");
}

FindingText cutOffText(const SeriesView& view, const PairTrials& pairs,
                       const std::vector<std::string>& blamed) {
    const auto names = join(blamed, " and ");
    auto cause = fmt::format("{} {} cut off", names, blamed.size() == 1 ? "is" : "are");
    if (pairs.count == 1) cause = "nothing gets through between " + names;
    return {.message = fmt::format("{}: {}.", whatStopped(view), cause),
            .evidence = fmt::format(
                "Afterwards {} sent a small message to {} of the other nodes. It did not reach {}.",
                view.step.from(), pairs.count, join(pairs.silent)),
            .remedy = fmt::format("Check the cable and the switch port of {}, then run again.", names),
            .rerun = rerunOf(view, "Rerun"),
            .isRootCause = true};
}

FindingText unexplainedText(const SeriesView& view, const PairTrials& pairs) {
    FindingText finding{
        .message = whatStopped(view) + ".",
        .evidence = "The nodes were not tried pair by pair, so none is known to be at fault.",
        .remedy = "Run mpi.lat between every pair at that size, to find the path that does not carry it."};
    if (pairs.count != 0)
        finding.evidence = fmt::format("Afterwards small messages from {} reached every node that was tried.",
                                       view.step.from());
    const auto size = std::max(view.series.failure->bytes.value_or(Bytes{}), Bytes{8});
    finding.rerun = rerunOf(view, "Try every pair",
                            {{key::test, "mpi.lat"},
                             {key::sizes, std::to_string(size.count)},
                             {key::load, ""},
                             {key::loadRate, ""},
                             {key::loadSl, ""},
                             {key::loadTclass, ""}});
    return finding;
}

} // namespace

void explainCollectiveStall(const SeriesView& view, const std::vector<const Trial*>& trials,
                            FindingSink& sink) {
    if (explainBySharedAddress(view, sink)) return;
    const auto pairs = pairTrialsOf(view, trials);
    const auto nodes = join(view.nodes());
    Subject cutOff{RuleId::Unreachable, Severity::Error, {}, "collective " + nodes};
    if (!pairs.silent.empty()) cutOff.nodes = nodesToBlame(view, pairs);
    // Only the first collectives that hang are looked into; the next ones wait for the same node.
    if (!cutOff.nodes.empty() || (pairs.count == 0 && sink.knows(cutOff)))
        return sink.raise(cutOff, [&] { return cutOffText(view, pairs, cutOff.nodes); });
    const auto id = view.series.failure->bytes ? RuleId::StallAtSize : RuleId::Unreachable;
    sink.raise({id, Severity::Error, view.nodes(), nodes + view.step.test},
               [&] { return unexplainedText(view, pairs); });
}

} // namespace rdmascope::rules
