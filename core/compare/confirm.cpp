#include "core/compare/confirm.h"

#include "core/base/text.h"
#include "core/transport/mpi/openmpi/installation.h"
#include "core/transport/mpi/openmpi/mca.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

std::string mpiPrefixOf(const SeenSetUp& side) {
    const auto* node = side.firstNode;
    return node && node->mpi && openmpi::canBeNamedByPrefix(*node->mpi) ? openmpi::prefixOf(*node->mpi) : "";
}

bool choseTheSameMpi(const SeenSetUp& a, const SeenSetUp& b) {
    const auto chosen = [](const Variant& variant) {
        const auto settings = variant.settingsOf(variant.nodes.front());
        return std::tuple(variant.nodes, settings[key::mpiPrefix], settings[key::setup], settings[key::env]);
    };
    return chosen(*a.variant) == chosen(*b.variant);
}

bool pinInstallations(std::vector<SeenSetUp> sides) {
    std::erase_if(sides, [](const SeenSetUp& side) { return mpiPrefixOf(side).empty(); });
    const bool unexplained = std::ranges::any_of(sides, [&](const SeenSetUp& side) {
        return choseTheSameMpi(side, sides.front()) && mpiPrefixOf(side) != mpiPrefixOf(sides.front());
    });
    if (!unexplained) return false;
    for (const auto& side : sides)
        valueOrThrow(side.variant->settings.set(key::mpiPrefix, mpiPrefixOf(side)));
    return true;
}

bool pinSiteParameters(std::vector<SeenSetUp> sides) {
    std::erase_if(sides, [](const SeenSetUp& side) {
        return !side.mpiSeries || !side.firstNode || !side.firstNode->mpi;
    });
    const bool unexplained = std::ranges::any_of(sides, [&](const SeenSetUp& side) {
        const auto& first = sides.front();
        return choseTheSameMpi(side, first) &&
               side.firstNode->mpi->siteParameters != first.firstNode->mpi->siteParameters;
    });
    if (!unexplained) return false;
    for (const auto& side : sides) {
        Settings site;
        for (const auto& entry : openmpi::siteAsItWas(*side.firstNode, side.mpiSeries->mpiParameters))
            static_cast<void>(site.set(key::mca, entry)); // a name that --mca refuses was none of Open MPI's
        side.variant->settings = site.with(side.variant->settings);
    }
    return true;
}

const Series* mpiSeriesOf(const ComparedSide& side, const Variant& variant) {
    for (const auto index : side.series)
        if (const auto& series = side.seriesAt(index);
            series.step.isOf(TransportId::Mpi) && std::ranges::includes(series.step.variant, variant.label))
            return &series;
    return nullptr;
}

// Holds the set-up to the tests and the rail that the side really ran.
void holdToSide(Variant& variant, const ComparedSide& side) {
    std::string tests;
    std::vector<const Step*> steps;
    for (const auto index : side.series) {
        const auto& step = side.seriesAt(index).step;
        if (!std::ranges::includes(step.variant, variant.label) || step.purpose == Purpose::Load) continue;
        if (!step.spec()) continue;
        tests += step.test + ",";
        steps.push_back(&step);
    }
    if (!steps.empty()) valueOrThrow(variant.settings.set(key::test, tests));
    holdToRail(variant, steps);
}

std::vector<Variant> confirmVariants(const Comparison& comparison) {
    std::vector<Variant> variants;
    std::vector<SeenSetUp> seen;
    for (const auto& side : comparison.sides) {
        auto setUps = setUpsOf(side);
        for (auto& variant : setUps) {
            seen.push_back({.firstNode = side.run->inventory(variant.nodes.front(), variant.label),
                            .mpiSeries = mpiSeriesOf(side, variant)});
            holdToSide(variant, side);
            if (setUps.size() == 1) variant.label.clear();
            if (variant.label.contains("name")) variant.label["variant"] = variant.label["name"];
            variant.label["name"] = side.name;
            variants.push_back(std::move(variant));
        }
    }
    for (std::size_t index = 0; index < variants.size(); ++index) seen[index].variant = &variants[index];
    pinMpi(seen);
    return variants;
}

// A set-up that names no tests may need any setting.
bool needsSetting(const Variant& variant, SettingName name) {
    const auto tests = namedTests(variant.settings);
    return tests.empty() || std::ranges::any_of(tests, [&](const TestSpec* test) {
               return variant.settings.hasEffect(name, *test, variant.nodes);
           });
}

// A stored plan may hold settings that have no effect, and so may one that is narrowed to fewer tests. A plan
// with such a setting is refused.
void dropIneffective(std::vector<Variant>& variants) {
    const auto before = variants;
    for (const auto& spec : settingTable()) {
        const auto needsIt = [&](const Variant& variant) { return needsSetting(variant, spec.name); };
        if (spec.has(SettingSpec::WholeRun) && std::ranges::any_of(before, needsIt)) continue;
        for (std::size_t index = 0; index < variants.size(); ++index) {
            if (needsIt(before[index])) continue;
            variants[index].settings.erase(spec.name);
            for (auto& [node, own] : variants[index].perNode) own.erase(spec.name);
        }
    }
}

bool haveTheSameLargestChange(const Comparison& one, const Comparison& other) {
    const auto changeOf = [](const Comparison& comparison) {
        const auto& pairing = comparison.pairings[comparison.largestChange->pairing];
        return std::tuple(comparison.sides[pairing.side].name, comparison.seriesOf(pairing).step.test,
                          comparison.largestChange->point.verdict);
    };
    return one.largestChange && other.largestChange && changeOf(one) == changeOf(other);
}

} // namespace

void holdToRail(Variant& variant, const std::vector<const Step*>& steps) {
    if (!choosesEveryRail(variant.settings)) return;
    std::set<std::string> rails;
    std::map<std::string, const End*> ends; // by node; one with a port, where the node has one
    for (const auto* step : steps) {
        if (step->variant.contains("device")) rails.insert(step->variant.at("device"));
        for (const auto& end : step->ends)
            if (!end.device.empty() || !ends.contains(end.node)) ends[end.node] = &end;
    }
    if (rails.size() != 1) return;
    valueOrThrow(variant.settings.set(key::device, *rails.begin()));
    for (const auto& [node, end] : ends) {
        // A TCP end has no port of its own, but has the setting that named the rail's.
        const auto port = end->device.empty() ? end->own[key::device] : end->portId().text();
        if (!port.empty()) valueOrThrow(variant.perNode[node].set(key::device, port));
    }
}

bool pinMpi(const std::vector<SeenSetUp>& sides) {
    return pinInstallations(sides) || pinSiteParameters(sides);
}

Result<Plan> interleavedPlan(std::vector<Variant> variants, int rounds) {
    if (variants.size() > mostVariants)
        return fail(FailureKind::Usage, fmt::format("That takes {} set-ups, and the limit is {}.",
                                                    variants.size(), mostVariants));
    dropIneffective(variants);
    Plan plan{.nodes = variants.back().nodes};
    for (const auto& spec : settingTable()) {
        if (!spec.has(SettingSpec::WholeRun)) continue;
        if (spec.name != key::require)
            for (const auto& value : variants.back().settings.list(spec.name))
                valueOrThrow(plan.settings.set(spec.name, value));
        for (auto& variant : variants) variant.settings.erase(spec.name);
    }
    for (auto& variant : variants)
        std::erase_if(variant.perNode, [&](const auto& own) {
            return own.second.empty() || std::ranges::count(variant.nodes, own.first) == 0;
        });
    plan.variants = std::move(variants);
    return plan.settings.set(key::rounds, std::to_string(rounds)).map([&] { return plan; });
}

Result<Plan> confirmPlan(const Comparison& comparison, std::optional<int> rounds) {
    for (const auto& side : comparison.sides)
        if (side.imported())
            return fail(
                FailureKind::Usage,
                fmt::format("{} is another tool's output, which has no plan to run again.", side.name),
                "Measure both set-ups with rdmascope run --vary.");
    if (comparison.sides.back().isUnderLoad())
        return fail(FailureKind::Usage,
                    "The load is the only difference, so there are no two plans to run again.");
    auto variants = confirmVariants(comparison);
    if (variants.size() < 2) return fail(FailureKind::Usage, "There are not two set-ups to run again.");
    for (const auto name : SettingNames{key::pairs, key::load})
        for (const auto& variant : variants)
            if (variant.settings.text(name) != variants.front().settings.text(name))
                return fail(FailureKind::Usage,
                            fmt::format("The runs differ in --{}, which holds for a whole run.", name),
                            "They can be compared, but not interleaved.");
    // Each round is a measurement in its own right, so a fixed count must not be spread too thin.
    constexpr int fewestForARound = 20;
    const int count = rounds.value_or(confirmRounds);
    for (auto& variant : variants)
        if (const auto iterations = variant.settings[key::iters];
            iterations && *iterations / fewestForARound < count)
            valueOrThrow(variant.settings.set(
                key::iters,
                std::to_string(std::clamp(count, 1, 100) * std::min(*iterations, fewestForARound))));
    return interleavedPlan(std::move(variants), count);
}

Result<Comparison> readConfirmation(const Comparison& stored, const Run& rerun) {
    auto sides = sidesOf({&rerun});
    if (sides.size() != stored.sides.size() || rerun.status == Status::Failed)
        return fail(FailureKind::System, "The rerun did not measure every side. " + whyUnfinished(rerun));
    for (auto& side : sides)
        if (const auto same = std::ranges::find(stored.sides, side.name, &ComparedSide::name);
            same != stored.sides.end())
            side.title = same->title;
    auto comparison = compare(std::move(sides), stored.tolerance);
    comparison.differences = stored.differences;
    comparison.likelyCause = haveTheSameLargestChange(comparison, stored) ? stored.likelyCause : "";
    const auto& variants = rerun.plan.variants;
    const bool equal = std::ranges::all_of(variants, [&](const Variant& variant) {
        const auto& first = variants.front();
        return variant.nodes == first.nodes && variant.settings == first.settings &&
               variant.perNode == first.perNode;
    });
    if (equal && stored.sides.front().run != stored.sides.back().run)
        comparison.notes.emplace_back(
            "The plans are the same, so the rerun measured one set-up twice. It cannot bring back "
            "what has changed on the nodes since; bisecting tells whether that is still there.");
    return comparison;
}

std::string whyUnfinished(const Run& rerun) {
    if (!rerun.failures.empty()) return rerun.failures.front().message();
    for (const auto& series : rerun.series)
        if (series.failure && rerun.status != Status::Cancelled) return series.failure->message();
    return "It was stopped.";
}

} // namespace rdmascope
