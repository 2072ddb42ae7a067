// Failures as findings.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

std::string_view findingFor(FailureKind kind) {
    switch (kind) {
    case FailureKind::System:
        return "failure";
    case FailureKind::Usage:
        return "unavailable";
    case FailureKind::Connection:
    case FailureKind::Login:
    case FailureKind::Deployment:
        return "node-access";
    case FailureKind::Stalled:
        return "stall-at-size";
    default:
        return nameOf(kind);
    }
}

std::string completionStatus(int code) {
    static const std::map<int, const char*> meanings{
        {1, "local length error"},      {2, "local queue pair error"}, {4, "local protection error"},
        {5, "flushed after an error"},  {9, "remote invalid request"}, {10, "remote access error"},
        {11, "remote operation error"}, {12, "retries exceeded"},      {13, "the peer posted no receive"}};
    const auto found = meanings.find(code);
    return fmt::format("Completion status {}{}.", code,
                       found == meanings.end() ? "" : fmt::format(" ({})", found->second));
}

Account plainAccount(const Failure& failure) {
    return {.message = describeCause(failure),
            .evidence = failureEvidence(failure),
            .remedy = failure.nextStep.empty() ? "Read the run's log for what led to it, then run again."
                                               : failure.nextStep};
}

// A node that is lost fails all its pairs, in words that may differ.
Subject subjectOf(const Failure& failure, std::vector<std::string> ends) {
    const bool perNode = !failure.node.empty() &&
                         (failure.kind == FailureKind::NodeLost || failure.kind == FailureKind::Memlock);
    if (!failure.node.empty()) ends = {failure.node};
    return {findingFor(failure.kind), Severity::Error, std::move(ends),
            failure.node + (perNode ? "" : failure.cause)};
}

// Every node behind a jump host fails with it, and none of them is at fault.
void blameJumpHost(const Failure& failure, Notes& notes) {
    notes.raise({"node-access", Severity::Error, {failure.node}, "jump host " + failure.jumpHost}, [&] {
        auto account = plainAccount(failure);
        account.message = failure.cause;
        if (!contains(failure.cause, failure.jumpHost))
            account.message = fmt::format("The jump host {} failed: {}", failure.jumpHost, failure.cause);
        account.evidence = fmt::format("The nodes are reached through {}, so this says nothing about them.",
                                       failure.jumpHost);
        account.isRootCause = true;
        return account;
    });
}

std::string stateOf(const Side& side) {
    if (side.port)
        return fmt::format("{} has {} {} (physically {}).", side.name(), side.nicName(), side.port->state,
                           side.port->physicalState);
    return side.interface ? fmt::format("{} has {}.", side.name(), describe(*side.interface)) : "";
}

Account accountWithFacts(const Reading& reading, const Failure& failure) {
    auto account = plainAccount(failure);
    std::vector<std::string> facts;
    for (const auto& side : reading.sides) {
        const bool atFault = failure.node.empty() || failure.node == side.name();
        if (failure.kind == FailureKind::PortDown && atFault) facts.push_back(stateOf(side));
        if (failure.kind == FailureKind::GidMismatch && side.end->gid)
            facts.push_back(
                fmt::format("{} has {} on {}.", side.name(), describe(*side.end->gid), side.end->device));
        if (failure.kind == FailureKind::Memlock && atFault && side.node && side.node->memlock)
            facts.push_back(
                fmt::format("The agent on {} may lock {}.", side.name(), formatBytes(*side.node->memlock)));
    }
    if (failure.kind == FailureKind::NodeLost && !reading.series.points.empty())
        facts.emplace_back("What was measured before is kept.");
    std::erase(facts, "");
    if (!facts.empty() && (!failure.call.empty() || failure.bytes)) facts.push_back(account.evidence);
    if (!facts.empty()) account.evidence = join(facts, " ");
    if (failure.kind == FailureKind::GidMismatch) account.rerun = everyGidPair(reading);
    if (failure.kind == FailureKind::PortDown)
        account.rerun = rerunOf(reading, "Rerun on any port that is up",
                                {{"device", ""}, {"port", ""}, {"gid", ""}, {"iface", ""}});
    return account;
}

// The peer of a port that goes down sees only silence, so the port's own counter says whose it was.
bool explainByLinkDown(const Reading& reading, Notes& notes) {
    for (const auto& side : reading.sides) {
        const auto counters = side.facts->counters.find("rdma/" + side.nicName());
        if (counters == side.facts->counters.end() || !counters->second.contains("link_downed")) continue;
        notes.raise({"port-down", Severity::Error, {side.name()}, side.name()}, [&] {
            return Account{
                fmt::format("{} on {} went down during the run.", side.nicName(), side.name()),
                fmt::format("Its link_downed counter rose by {}. {}", counters->second.at("link_downed"),
                            failureEvidence(*reading.series.failure)),
                fmt::format("Check the cable and the switch port; `rdma link` and `dmesg` on {} show the "
                            "port's state and history.",
                            side.name()),
                rerunOf(reading, "Rerun"),
                std::nullopt,
                true};
        });
        return true;
    }
    return false;
}

} // namespace

std::string failureEvidence(const Failure& failure) {
    const bool completion =
        failure.code && (failure.call.empty() || contains(failure.call, "poll_cq")) &&
        (failure.kind == FailureKind::Stalled || failure.kind == FailureKind::Unreachable);
    std::vector<std::string> facts;
    if (completion)
        facts.push_back(completionStatus(*failure.code));
    else if (!failure.call.empty())
        facts.push_back(fmt::format("{} failed{}.", failure.call,
                                    failure.code ? fmt::format(" with error {}", *failure.code) : ""));
    if (failure.bytes) facts.push_back(fmt::format("The message size was {}.", formatBytes(*failure.bytes)));
    return facts.empty() ? failure.cause : join(facts, " ");
}

void reportFailure(const Failure& failure, Notes& notes) {
    if (!failure.jumpHost.empty()) return blameJumpHost(failure, notes);
    notes.raise(subjectOf(failure, {}), [&] { return plainAccount(failure); });
}

void explainFailure(const Reading& reading, std::size_t index, const std::optional<CutOffNode>& cutOff,
                    Notes& notes) {
    const auto& failure = *reading.series.failure;
    if (!failure.jumpHost.empty()) return blameJumpHost(failure, notes);
    const bool hung = failure.kind == FailureKind::Stalled || failure.kind == FailureKind::Unreachable;
    std::vector<const Trial*> trials;
    for (const auto& trial : reading.run.trials)
        if (trial.series == index) trials.push_back(&trial);
    if (!hung || reading.sides.empty())
        return notes.raise(subjectOf(failure, reading.nodes()), [&] {
            auto account = accountWithFacts(reading, failure);
            addPairThatWorks(reading, trials, account);
            return account;
        });
    if (explainByLinkDown(reading, notes)) return;
    const bool atASize = failure.kind == FailureKind::Stalled && failure.bytes;
    if (reading.test && reading.test->isCollective()) return explainCollectiveStall(reading, trials, notes);
    if (!atASize && explainBySharedAddress(reading, notes)) return;
    if (cutOff && !gidsDiffer(reading) && std::ranges::none_of(trials, &Trial::arrived))
        blameCutOffNode(reading, *cutOff, notes);
    else if (atASize)
        explainStall(reading, trials, notes);
    else
        explainSilence(reading, trials, notes);
}
} // namespace rdmascope::rules
