#include "core/compare/confirm.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

std::string mpiPrefixOf(const Run& run, const Variant& variant) {
    constexpr std::string_view program = "/bin/mpirun";
    const auto* node = variant.nodes.empty() ? nullptr : run.inventory(variant.nodes.front());
    if (!node || !node->mpi || !node->mpi->mpirun.ends_with(program)) return {};
    return node->mpi->mpirun.substr(0, node->mpi->mpirun.size() - program.size());
}

// The set-ups of each side, named after it, and held to the tests that it really ran.
std::vector<std::pair<const Run*, Variant>> namedSetUps(const ComparedSide& side) {
    std::vector<std::pair<const Run*, Variant>> named;
    auto setUps = setUpsOf(side);
    for (auto& variant : setUps) {
        std::string tests;
        std::set<std::string> devices;
        for (const auto index : side.series) {
            const auto& step = side.seriesAt(index).step;
            if (!std::ranges::includes(step.variant, variant.label) || step.purpose == Purpose::Load)
                continue;
            tests += step.test + ",";
            if (!step.ends.empty()) devices.insert(step.ends.front().device);
        }
        Settings held;
        if (held.set("test", tests)) variant.settings = variant.settings.with(held);
        if (variant.settings.text("device") == "all" && devices.size() == 1 &&
            held.set("device", *devices.begin()))
            variant.settings = variant.settings.with(held); // one rail of them
        if (setUps.size() == 1) variant.label.clear();
        if (variant.label.contains("name")) variant.label["variant"] = variant.label["name"];
        variant.label["name"] = side.name;
        named.emplace_back(side.run, variant);
    }
    return named;
}

std::vector<Variant> confirmVariants(const Comparison& comparison) {
    std::vector<std::pair<const Run*, Variant>> all;
    for (const auto& side : comparison.sides) std::ranges::move(namedSetUps(side), std::back_inserter(all));
    std::vector<std::pair<const Run*, Variant*>> sides;
    sides.reserve(all.size());
    for (auto& [run, variant] : all) sides.emplace_back(run, &variant);
    pinMpi(sides);
    std::vector<Variant> variants;
    variants.reserve(all.size());
    for (auto& [run, variant] : all) variants.push_back(std::move(variant));
    return variants;
}

} // namespace

void pinMpi(std::vector<std::pair<const Run*, Variant*>> sides) {
    std::erase_if(sides, [](const auto& side) { return mpiPrefixOf(*side.first, *side.second).empty(); });
    const auto chosen = [](const Variant& variant) {
        const auto settings = variant.settingsOf(variant.nodes.front());
        return std::tuple(variant.nodes, settings.text("mpi-prefix"), settings.text("setup"),
                          settings.list("env"));
    };
    const bool unexplained = std::ranges::any_of(sides, [&](const auto& side) {
        const auto& first = sides.front();
        return chosen(*side.second) == chosen(*first.second) &&
               mpiPrefixOf(*side.first, *side.second) != mpiPrefixOf(*first.first, *first.second);
    });
    if (!unexplained) return;
    for (const auto& [run, variant] : sides)
        valueOrThrow(variant->settings.set("mpi-prefix", mpiPrefixOf(*run, *variant)));
}

Result<Plan> interleavedPlan(std::vector<Variant> variants, int rounds) {
    if (variants.size() > mostVariants)
        return fail(FailureKind::Usage, fmt::format("That takes {} set-ups, and the limit is {}.",
                                                    variants.size(), mostVariants));
    Plan plan{.nodes = variants.back().nodes};
    for (const auto& spec : settingTable()) {
        if (!spec.has(SettingSpec::WholeRun)) continue;
        if (spec.name != "require")
            for (const auto& value : variants.back().settings.list(spec.name))
                valueOrThrow(plan.settings.set(spec.name, value));
        for (auto& variant : variants) variant.settings.erase(spec.name);
    }
    for (auto& variant : variants)
        std::erase_if(variant.perNode, [&](const auto& own) {
            return own.second.empty() || std::ranges::count(variant.nodes, own.first) == 0;
        });
    plan.variants = std::move(variants);
    return plan.settings.set("rounds", std::to_string(rounds)).map([&] { return plan; });
}

Result<Plan> confirmPlan(const Comparison& comparison, std::optional<int> rounds) {
    for (const auto& side : comparison.sides)
        if (side.imported())
            return fail(
                FailureKind::Usage,
                fmt::format("{} is another tool's output, which has no plan to run again.", side.name),
                "Measure both set-ups with rdmascope run --vary.");
    auto variants = confirmVariants(comparison);
    if (variants.size() < 2) return fail(FailureKind::Usage, "There are not two set-ups to run again.");
    for (const std::string_view name : {"pairs", "load"})
        for (const auto& variant : variants)
            if (variant.settings.text(name) != variants.front().settings.text(name))
                return fail(FailureKind::Usage,
                            fmt::format("The runs differ in --{}, which holds for a whole run.", name),
                            "They can be compared, but not interleaved.");
    // Each round is a measurement in its own right, so a fixed count must not be spread too thin.
    constexpr int fewestForARound = 20;
    const int count = rounds.value_or(confirmRounds);
    for (auto& variant : variants)
        if (const auto iterations = variant.settings.integer("iters");
            iterations && *iterations / fewestForARound < count)
            valueOrThrow(variant.settings.set(
                "iters", std::to_string(std::clamp(count, 1, 100) * std::min(*iterations, fewestForARound))));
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
    auto comparison = compare(std::move(sides));
    comparison.differences = stored.differences;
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
