// Who is to blame for a collective that hung. All its ranks wait for each other, so only the trials between
// its first node and each other one can tell.
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

struct PairTrials {
    std::size_t count = 0;
    std::vector<std::string> silent; // the nodes that the first one got nothing through to
};

PairTrials pairTrialsOf(const Reading& reading, const std::vector<const Trial*>& trials) {
    PairTrials pairs;
    for (const auto* trial : trials) {
        if (trial->ends.size() != 2 || trial->test == reading.step.test) continue;
        ++pairs.count;
        if (!trial->arrived) pairs.silent.push_back(trial->ends[1].node);
    }
    return pairs;
}

std::vector<std::string> nodesToBlame(const Reading& reading, const PairTrials& pairs) {
    if (pairs.silent.size() < pairs.count) return pairs.silent;
    if (pairs.count > 1) return {reading.step.from()};
    return {reading.step.from(), pairs.silent.front()}; // one trial cannot tell its two ends apart
}

std::string whatStopped(const Reading& reading) {
    const auto& size = reading.series.failure->bytes;
    const bool hasSize = size && reading.test->operation != Operation::Barrier;
    return fmt::format("{} {} stopped{}", reading.step.test, reading.where(),
                       hasSize ? " at " + formatBytes(*size) : "");
}

Account cutOffAccount(const Reading& reading, const PairTrials& pairs,
                      const std::vector<std::string>& blamed) {
    const auto names = join(blamed, " and ");
    auto cause = fmt::format("{} {} cut off", names, blamed.size() == 1 ? "is" : "are");
    if (pairs.count == 1) cause = "nothing gets through between " + names;
    return {.message = fmt::format("{}: {}.", whatStopped(reading), cause),
            .evidence = fmt::format(
                "Afterwards {} sent a small message to {} of the other nodes. It did not reach {}.",
                reading.step.from(), pairs.count, join(pairs.silent)),
            .remedy = fmt::format("Check the cable and the switch port of {}, then run again.", names),
            .rerun = rerunOf(reading, "Rerun"),
            .isRootCause = true};
}

Account unexplainedAccount(const Reading& reading, const PairTrials& pairs) {
    Account account{
        .message = whatStopped(reading) + ".",
        .evidence = "The nodes were not tried pair by pair, so none is known to be at fault.",
        .remedy = "Run mpi.lat between every pair at that size, to find the path that does not carry it."};
    if (pairs.count != 0)
        account.evidence = fmt::format("Afterwards small messages from {} reached every node that was tried.",
                                       reading.step.from());
    const auto size = std::max(reading.series.failure->bytes.value_or(Bytes{}), Bytes{8});
    account.rerun = rerunOf(reading, "Try every pair",
                            {{"test", "mpi.lat"}, {"sizes", std::to_string(size.count)}, {"load", ""}});
    return account;
}

} // namespace

void explainCollectiveStall(const Reading& reading, const std::vector<const Trial*>& trials, Notes& notes) {
    if (explainBySharedAddress(reading, notes)) return;
    const auto pairs = pairTrialsOf(reading, trials);
    const auto nodes = join(reading.nodes());
    Subject cutOff{"unreachable", Severity::Error, {}, "collective " + nodes};
    if (!pairs.silent.empty()) cutOff.nodes = nodesToBlame(reading, pairs);
    // Only the first collectives that hang are looked into; the next ones wait for the same node.
    if (!cutOff.nodes.empty() || (pairs.count == 0 && notes.knows(cutOff)))
        return notes.raise(cutOff, [&] { return cutOffAccount(reading, pairs, cutOff.nodes); });
    const auto* id = reading.series.failure->bytes ? "stall-at-size" : "unreachable";
    notes.raise({id, Severity::Error, reading.nodes(), nodes + reading.step.test},
                [&] { return unexplainedAccount(reading, pairs); });
}

} // namespace rdmascope::rules
