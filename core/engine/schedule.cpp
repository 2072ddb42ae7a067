#include "core/engine/schedule.h"

#include "core/analysis/matrix.h"
#include "core/analysis/shortfall.h"
#include "core/async/waiting.h"
#include "core/engine/measuring.h"
#include "core/planning/binding.h"
#include "core/planning/pattern.h"

#include <algorithm>
#include <random>
#include <set>

namespace rdmascope {
namespace {

// Series that are measured by one call.
struct Group {
    enum class Kind { InTurn, Incast, UnderLoad };

    Kind kind = Kind::InTurn;
    std::vector<SeriesId> series;
};

Group::Kind kindOf(const Step& step, Pattern pattern) {
    if (step.purpose == Purpose::UnderLoad) return Group::Kind::UnderLoad;
    return pattern == Pattern::Incast && !step.spec()->isCollective() ? Group::Kind::Incast
                                                                      : Group::Kind::InTurn;
}

// Each of many pairs stays by itself, so that pairs can run at once.
bool mayShareGroup(const Step& step, Pattern pattern) {
    if (step.purpose == Purpose::UnderLoad) return false;
    return pattern == Pattern::First || pattern == Pattern::Incast || step.spec()->isCollective();
}

std::vector<Group> groupsOf(const Session& session, Pattern pattern) {
    std::vector<Group> groups;
    for (const auto index : session.pending) {
        const auto& step = session.series(index).step;
        if (step.purpose == Purpose::Load || isFollowUp(step.purpose)) continue;
        const auto kind = kindOf(step, pattern);
        const auto takesIt = [&](const Group& group) {
            if (group.kind != kind) return false;
            const auto& first = session.series(group.series.front()).step;
            if (kind == Group::Kind::Incast) return first.test == step.test && first.variant == step.variant;
            return launchAlike(first, step, session.nodesOfSeries[index]);
        };
        const auto shared =
            mayShareGroup(step, pattern) ? std::ranges::find_if(groups, takesIt) : groups.end();
        if (shared == groups.end())
            groups.push_back({kind, {index}});
        else
            shared->series.push_back(index);
    }
    return groups;
}

Task<> measureOnce(Session& session, const Group& group, Round round) {
    if (group.kind == Group::Kind::UnderLoad) return measureUnderLoad(session, group.series[0], round);
    if (group.kind == Group::Kind::Incast) return measureIncast(session, group.series, round);
    if (session.series(group.series[0]).step.runsReference())
        return measureWithReference(session, group.series, round);
    return measureInTurn(session, group.series, round);
}

// After a lost connection, the next try logs in again or fails for good.
Task<> measureGroup(Session& session, const Group& group, Round round) {
    round.brief = round.brief && !session.series(group.series[0]).step.spec()->isCollective();
    for (;;) {
        try {
            co_return co_await measureOnce(session, group, round);
        } catch (const ConnectionLost& error) {
            session.recorder.log(error.failure().node, error.failure().cause + " Logging in again.");
            session.recorder.progress({"Logging in again"});
        }
    }
}

struct Running {
    const Group* group;
    Task<> task;
};

// Pairs run together only in one test, on different nodes, and with a CPU for each end that spins.
bool fitsBeside(const Session& session, const Group& group, const std::list<Running>& running) {
    const auto& step = session.series(group.series[0]).step;
    const auto& nodes = session.nodesOfSeries[group.series[0]];
    for (std::size_t i = 0; i < nodes.size() && !running.empty(); ++i) {
        auto spinning =
            static_cast<std::size_t>(std::ranges::count(nodes, nodes[i]->bootId, &Inventory::bootId));
        for (const auto& [other, task] : running) {
            const auto& otherStep = session.series(other->series[0]).step;
            const auto& otherNodes = session.nodesOfSeries[other->series[0]];
            if (group.kind != Group::Kind::InTurn || other->kind != group.kind ||
                otherStep.test != step.test || otherStep.variant != step.variant)
                return false;
            for (std::size_t k = 0; k < otherNodes.size(); ++k) {
                if (!sameMachine(*otherNodes[k], *nodes[i])) continue;
                const auto& cpus = otherStep.ends[k].cpus;
                if (otherNodes[k]->hostname == nodes[i]->hostname ||
                    ++spinning > allowedCpuCount(*nodes[i]) ||
                    std::ranges::find_first_of(cpus, step.ends[i].cpus) != cpus.end())
                    return false;
            }
        }
    }
    return true;
}

Task<> measureRound(Session& session, const std::vector<Group>& groups, Round round, std::size_t atOnce) {
    constexpr std::size_t lookAhead = 64;
    std::list<const Group*> waiting;
    for (const auto& group : groups) waiting.push_back(&group);
    std::list<Running> running;
    const auto isDone = [](const Running& each) { return each.task.done(); };
    while (!waiting.empty() || !running.empty()) {
        auto next = waiting.begin();
        for (std::size_t looked = 0;
             next != waiting.end() && running.size() < atOnce && looked < atOnce + lookAhead; ++looked) {
            if (!fitsBeside(session, **next, running)) {
                ++next;
                continue;
            }
            running.push_back({*next, measureGroup(session, **next, round)});
            next = waiting.erase(next);
        }
        co_await session.context.loop.until([&] { return std::ranges::any_of(running, isDone); });
        for (const auto& each : running)
            if (isDone(each)) each.task.take();
        running.remove_if(isDone);
    }
}

// More queue pairs lock more memory.
bool fitsUnchanged(const Step& step, const NodeViews& nodes) {
    auto fitted = step;
    try {
        transportOf(step).fitToNodes(fitted, nodes);
    } catch (const Error&) {
        return false;
    }
    return fitted.sizes == step.sizes;
}

} // namespace

Task<> measurePlanned(Session& session, const Plan& plan) {
    const auto variant = variantsOf(plan).front();
    const auto pattern = patternOf(variant);
    const std::function findGroups = [&](const std::stop_token&) { return groupsOf(session, pattern); };
    auto groups = co_await onThread(session.context.loop, findGroups);
    std::mt19937 random(std::random_device{}());
    const auto labelOf = [&](const Group& group) -> const VariantLabel& {
        return session.series(group.series[0]).step.variant;
    };
    for (Round round{0, roundsOf(plan), hasManyPairs(variant)}; round.number < round.count; ++round.number) {
        // Verdicts assume that the variants' order is drawn by lot.
        if (round.count > 1) {
            std::map<VariantLabel, std::mt19937::result_type> lots;
            for (const auto& group : groups) lots.emplace(labelOf(group), random());
            std::ranges::stable_sort(groups, {}, [&](const Group& group) { return lots.at(labelOf(group)); });
        }
        co_await measureRound(session, groups, round,
                              pattern == Pattern::First ? 1 : plan.settings[key::parallel]);
    }
}

Task<> retestSuspects(Session& session) {
    if (session.recorder.run().plan.isIncast()) co_return;
    const std::function findMatrices = [&](const std::stop_token&) {
        return matricesOf(session.recorder.run());
    };
    const auto matrices = co_await onThread(session.context.loop, findMatrices);
    for (const auto& matrix : matrices)
        for (const auto& cell : matrix.cells) {
            if (!cell.slow || cell.retest || session.nodesOfSeries[cell.series].empty()) continue;
            session.plan(followUpOf(session.series(cell.series).step, Purpose::Retest),
                         session.nodesOfSeries[cell.series]);
        }
    const auto pending = session.pending; // with those that an earlier attempt left
    for (const auto index : pending) {
        if (session.series(index).step.purpose != Purpose::Retest) continue;
        const Group alone{.series = {index}};
        const Round only;
        co_await measureGroup(session, alone, only);
    }
}

Task<> retestWithMoreQps(Session& session, const Plan& plan) {
    const std::function findShortfalls = [&](const std::stop_token&) {
        return seriesThatNeedMoreQps(session.recorder.run());
    };
    const auto shortfalls = co_await onThread(session.context.loop, findShortfalls);
    for (const auto index : shortfalls) {
        const auto nodes = session.nodesOfSeries[index];
        const auto step = followUpOf(session.series(index).step, Purpose::MoreQps);
        if (!nodes.empty() && fitsUnchanged(step, nodes)) session.plan(step, nodes);
    }

    std::vector<Group> groups;
    for (const auto index : session.pending) // with those that an earlier attempt left
        if (session.series(index).step.purpose == Purpose::MoreQps) groups.push_back({.series = {index}});
    const Round only{.brief = hasManyPairs(variantsOf(plan).front())};
    co_await measureRound(session, groups, only, plan.settings[key::parallel]);
}

} // namespace rdmascope
