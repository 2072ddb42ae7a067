// What can be said of a plan before its nodes are known.
#include "core/planning/check.h"

#include "core/base/text.h"
#include "core/planning/pattern.h"
#include "core/planning/resolve.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

constexpr std::size_t mostSeries = 600'000;

std::set<std::string> chosenSettings(const Variant& variant) {
    std::set<std::string> names;
    for (const auto& [name, values] : variant.settings.values()) names.insert(name);
    for (const auto& [node, settings] : variant.perNode)
        for (const auto& [name, values] : settings.values()) names.insert(name);
    return names;
}

template <class Holds>
bool anyChosen(const Variant& variant, Holds holds) {
    return std::ranges::any_of(chosenSettings(variant),
                               [&](const std::string& name) { return holds(*findSetting(name)); });
}

bool asksForMpi(const Variant& variant) {
    return anyChosen(variant, [](const SettingSpec& spec) {
        return (spec.traits & SettingSpec::ForAll) == SettingSpec::ForMpi;
    });
}

bool isLocal(const Variant& variant) {
    return std::ranges::all_of(variant.nodes, isLocalNode);
}

[[noreturn]] void reject(std::string cause, std::string nextStep = {}) {
    throw Error(FailureKind::Usage, std::move(cause), std::move(nextStep));
}

void checkVerbs(const TestSpec& test, const Settings& settings) {
    const auto qp = settings[key::qp];
    if (qp != "rc" && test.operation >= Operation::Read)
        reject(fmt::format("{} cannot run on {}: reads and atomics need RC.", test.name,
                           qp == "ud" ? "UD" : "UC"),
               "Use --qp rc.");
    if (qp == "ud" && test.operation == Operation::Write)
        reject(fmt::format("{} cannot run on UD, which only sends.", test.name),
               "Use a verbs.send test, or --qp rc or uc.");
    if (settings[key::connect] == "cm")
        for (const auto name : SettingNames{key::sl, key::mtu, key::pkey})
            if (settings.has(name))
                reject(fmt::format("--{} cannot be set through rdma_cm, which takes it from the address and "
                                   "the traffic class.",
                                   name),
                       "Use --connect manual.");
    if (test.metric == Metric::Latency) return;
    const auto window = settings[key::window].value_or(128);
    for (const auto name : SettingNames{key::cqMod, key::postList})
        if (settings.integer(name).value_or(1) > window)
            reject(fmt::format("--{} {} is more than the window of {} messages.", name, settings.text(name),
                               window),
                   "Raise --window.");
    if (settings[key::verify] && settings[key::qps] > 1)
        reject("--verify follows one queue pair only.", "Leave out --qps.");
}

void checkVariant(const Variant& variant, const std::vector<const TestSpec*>& tests) {
    const auto pattern = patternOf(variant);
    if (pattern == "incast" && variant.settings.has(key::iters))
        reject("An incast keeps all senders going for the same time, so it cannot count --iters.",
               "Use --time.");
    if (variant.settings[key::load] &&
        (pattern == "incast" || std::ranges::count(tests, Metric::Latency, &TestSpec::metric) == 0))
        reject("--load needs a latency test between pairs of nodes.");
    for (const auto* test : tests)
        if (test->family == Family::Verbs) checkVerbs(*test, variant.settings);
}

[[noreturn]] void rejectIneffective(const std::string& given, std::string_view name) {
    const auto& spec = *findSetting(name);
    std::vector<std::string> families;
    for (const auto family : {Family::Verbs, Family::Tcp, Family::Mpi})
        if (spec.appliesTo(family)) families.emplace_back(nameOf(family));
    std::string nextStep;
    if (families.size() < 3) nextStep = fmt::format("It is for {} tests. ", join(families, " and "));
    if (spec.condition.holds) nextStep += fmt::format("It needs {}. ", spec.condition.needs);
    reject(fmt::format("{} has no effect on any of the chosen tests.", given),
           nextStep + "Leave it out, or change the run so that it applies.");
}

bool takesPart(const Variant& variant, const TestSpec& test, const std::string& node) {
    const auto place = std::ranges::find(variant.nodes, node) - variant.nodes.begin();
    if (place == std::ssize(variant.nodes)) return false;
    return place < 2 || test.isCollective() || patternOf(variant) != "first";
}

// A setting must have an effect in some variant; so must each value of --vary, and each --on.
void checkEffects(const Plan& plan) {
    // Slurm names the nodes later, and the plan is then checked again.
    const bool nodesKnown = !plan.nodes.empty() || plan.settings[key::launcher] != "slurm";
    std::set<std::string> chosen, used, usedNodes;
    std::set<std::pair<std::string, std::string>> usedValues;
    for (const auto& variant : variantsOf(plan)) {
        chosen.merge(chosenSettings(variant));
        for (const auto* test : testsOf(variant, {})) {
            auto effective = variant;
            if (!nodesKnown) effective.nodes.clear();
            effective = effective.forTest(*test);
            used.merge(chosenSettings(effective));
            for (const auto& [name, values] : effective.settings.values())
                for (const auto& value : values) usedValues.emplace(name, value);
            for (const auto& [node, own] : effective.perNode)
                if (takesPart(variant, *test, node)) usedNodes.insert(node);
        }
    }
    for (const auto& name : chosen)
        if (!used.contains(name)) rejectIneffective("--" + name, name);
    for (const auto& varied : plan.vary)
        for (const auto& value : varied.values)
            if (!usedValues.contains({varied.name, value}))
                rejectIneffective(fmt::format("--vary {}={}", varied.name, value), varied.name);
    for (const auto& [node, own] : plan.perNode)
        if (!own.empty() && !usedNodes.contains(node))
            reject(fmt::format("--on {} has no effect, since --pairs first leaves that node out.", node),
                   "Name it as one of the first two nodes, or choose other --pairs.");
}

void checkMarks(const Plan& plan) {
    std::set<bool> latencyOrNot;
    for (const auto& variant : variantsOf(plan))
        for (const auto* test : testsOf(variant, {})) latencyOrNot.insert(test->metric == Metric::Latency);
    for (const auto& mark : plan.settings[key::require]) {
        const bool latency = std::holds_alternative<LatencyLimit>(valueOrThrow(parseRequirement(mark)));
        if (!latencyOrNot.contains(latency))
            reject(fmt::format("--require {} has no effect on any of the chosen tests.", mark),
                   fmt::format("Add a {} test, or leave it out.", latency ? "latency" : "bandwidth"));
    }
}

void checkWholePlan(const Plan& plan) {
    const auto nodes = nodesOf(plan);
    if (nodes.size() > mostNodes)
        reject(fmt::format("{} nodes are more than the limit of {}.", formatCount(nodes.size()),
                           formatCount(mostNodes)));
    for (const auto& [node, settings] : plan.perNode)
        if (std::ranges::count(nodes, node) == 0)
            reject(fmt::format("--on names {}, which is not among the nodes.", node),
                   fmt::format("Spell it as in the list, such as {}.", nodes.front()));

    std::size_t series = 0;
    for (const auto& variant : variantsOf(plan)) {
        const auto tests = testsOf(variant, {});
        checkVariant(variant, tests);
        for (const auto* test : tests)
            series += test->isCollective() ? 1
                                           : pairCountOf(patternOf(variant), variant.nodes.size(),
                                                         test->metric == Metric::Bandwidth);
    }
    checkEffects(plan);
    checkMarks(plan);
    if (series > mostSeries)
        reject(fmt::format("The plan has {} series, more than the limit of {}.", formatCount(series),
                           formatCount(mostSeries)),
               "Use --pairs ring, or fewer nodes.");
}

} // namespace

std::vector<const TestSpec*> testsOf(const Variant& variant, const std::vector<Inventory>& nodes) {
    auto names = split(variant.settings[key::test], ",");
    if (names.empty()) {
        const bool mpi = asksForMpi(variant);
        const bool verbsOnly = anyChosen(variant, [&](const SettingSpec& spec) {
            return spec.appliesTo(Family::Verbs) &&
                   !(mpi ? spec.appliesTo(Family::Mpi) : spec.appliesTo(Family::Tcp));
        });
        const bool rdma = !isLocal(variant) && std::ranges::all_of(nodes, [](const Inventory& node) {
            return node.rdma == RdmaSupport::Present;
        });
        const bool hasMpi = std::ranges::all_of(
            nodes, [](const Inventory& node) { return !node.mpi || !node.mpi->version.empty(); });
        if (verbsOnly || (rdma && !mpi))
            names = {"verbs.send.lat",
                     variant.settings[key::qp] == "ud" ? "verbs.send.bw" : "verbs.write.bw"};
        else if (!mpi)
            names = {"tcp.lat", "tcp.bw"};
        if (mpi || (isLocal(variant) && !verbsOnly && hasMpi))
            names.insert(names.end(), {"mpi.lat", "mpi.bw"});
        if (patternOf(variant) == "incast")
            std::erase_if(names, [](const std::string& name) { return name.ends_with(".lat"); });
    }
    std::vector<const TestSpec*> tests(names.size());
    std::ranges::transform(names, tests.begin(), findTest);
    return tests;
}

bool mayUseMpi(const Variant& variant) {
    return std::ranges::count(testsOf(variant, {}), Family::Mpi, &TestSpec::family) != 0;
}

Result<void> checkPlan(const Plan& plan) {
    try {
        checkWholePlan(plan);
        return {};
    } catch (const Error& error) {
        return tl::unexpected(error.failure());
    }
}

} // namespace rdmascope
