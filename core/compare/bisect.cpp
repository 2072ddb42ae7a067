// Planning a bisection.
#include "core/compare/bisect.h"

#include "core/base/text.h"
#include "core/compare/confirm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace rdmascope {
namespace {

double sizeOfChange(const PointRatio& point) {
    return point.ratio ? std::abs(std::log(*point.ratio)) : INFINITY;
}

// Clear changes come before unclear ones, and losses before gains.
std::pair<int, double> interest(const PointRatio& point) {
    return {point.verdict == Verdict::Worse    ? 2
            : point.verdict == Verdict::Better ? 1
                                               : 0,
            sizeOfChange(point)};
}

// The points that show a pairing's change best. One size alone may have moved by chance, so up to three.
std::vector<PointRatio> tellingPoints(const Pairing& pairing) {
    auto points = pairing.ratio.points;
    std::ranges::stable_sort(points, std::greater(), interest);
    const auto top = points.front();
    std::erase_if(points, [&](const PointRatio& point) {
        return point.verdict != top.verdict || (point.ratio > 1) != (top.ratio > 1) ||
               sizeOfChange(point) < sizeOfChange(top) / 2;
    });
    points.resize(std::min<std::size_t>(points.size(), top.ratio ? 3 : 1));
    std::ranges::sort(points, {}, &PointRatio::bytes);
    return points;
}

// The sum of its changes, with what is unclear counting for little.
double weightOf(const Pairing& pairing) {
    double weight = 0;
    for (const auto& point : pairing.ratio.points)
        weight += (0.1 + interest(point).first) * std::min(sizeOfChange(point), 10.0);
    return weight / static_cast<double>(pairing.ratio.points.size());
}

// The series' set-up, narrowed to its own test and nodes, and to these sizes.
Variant narrowed(Variant variant, const Series& series, const std::vector<PointRatio>& points) {
    std::string sizes;
    for (const auto& point : points) sizes += fmt::format("{},", point.bytes.count);
    sizes.pop_back();
    variant.label.clear();
    for (const auto name : SettingNames{key::time, key::iters, key::pairs, key::rounds, key::require})
        variant.settings.erase(name);
    if (series.step.purpose != Purpose::UnderLoad) variant.settings.erase(key::load);
    valueOrThrow(variant.settings.set(key::test, series.step.test));
    valueOrThrow(variant.settings.set(key::diagnose, "off"));
    if (series.step.test != "mpi.barrier.lat") valueOrThrow(variant.settings.set(key::sizes, sizes));
    if (variant.nodes.size() > series.step.ends.size() && !series.step.ends.empty()) {
        variant.nodes.clear();
        for (const auto& end : series.step.ends) variant.nodes.push_back(end.node);
    }
    holdToRail(variant, {&series.step});
    return variant.forTest(*findTest(series.step.test));
}

// A setting's value on each node in turn, once if it is the same on all.
std::string valueIn(const Variant& variant, const std::string& name) {
    if (name == "nodes") return join(variant.nodes, ",");
    std::vector<std::string> values;
    for (const auto& node : variant.nodes) {
        const auto flat = flattened(variant.settingsOf(node));
        const auto* spec = findSetting(name);
        values.push_back(flat.contains(name)               ? flat.at(name)
                         : spec && !spec->fallback.empty() ? std::string(spec->fallback)
                                                           : "default");
    }
    return std::set(values.begin(), values.end()).size() == 1 ? values.front() : join(values, "/");
}

std::vector<std::string> changedSettings(const Variant& a, const Variant& b) {
    std::set<std::string> names{"nodes"};
    for (const auto* variant : {&a, &b})
        for (const auto& node : variant->nodes)
            for (const auto& [name, value] : flattened(variant->settingsOf(node))) names.insert(name);
    std::erase_if(names, [&](const std::string& name) {
        const auto* spec = findSetting(name);
        return (spec && spec->has(SettingSpec::WholeRun)) || name == key::sizes || name == key::timeout ||
               valueIn(a, name) == valueIn(b, name);
    });
    return {names.begin(), names.end()};
}

void copySetting(const Settings& from, const std::string& name, Settings& to) {
    const auto words = split(name);
    const auto& setting = words.front();
    const auto meant = [&](const std::string& entry) {
        return words.size() == 1 || splitAssignment(entry).first == words[1];
    };
    const auto kept = to.list(setting);
    to.erase(setting);
    for (const auto& entry : kept)
        if (!meant(entry)) valueOrThrow(to.set(setting, entry));
    for (const auto& entry : from.list(setting))
        if (meant(entry)) valueOrThrow(to.set(setting, entry));
}

// `base`, with that one setting as `donor` has it. Nodes' own settings go by the nodes' places.
Variant withSettingOf(Variant base, const Variant& donor, const std::string& name) {
    const auto before = base;
    const auto ownAt = [](const Variant& variant, std::size_t place) {
        const auto own =
            place < variant.nodes.size() ? variant.perNode.find(variant.nodes[place]) : variant.perNode.end();
        return own == variant.perNode.end() ? Settings() : own->second;
    };
    if (name == "nodes")
        base.nodes = donor.nodes;
    else
        copySetting(donor.settings, name, base.settings);
    for (std::size_t place = 0; place < base.nodes.size(); ++place) {
        auto& own = base.perNode[base.nodes[place]] = ownAt(before, place);
        if (name != "nodes") copySetting(ownAt(donor, place), name, own);
    }
    base.label = {{"name", fmt::format("{} with {}={}", describe(before.label), name, valueIn(donor, name))}};
    return base;
}

std::set<std::string> componentsSeen(const Series& series, const std::string& framework) {
    std::set<std::string> components;
    for (const auto& facts : series.facts)
        if (facts.granted.contains(framework))
            for (auto& component : split(facts.granted.at(framework)))
                components.insert(std::move(component));
    return components;
}

// Our value replaces the site's, so it has to repeat what the site excludes.
std::string excluding(const std::string& component, const std::string& framework, const Inventory* node) {
    if (node && node->mpi && node->mpi->siteParameters.contains(framework))
        if (const auto& site = node->mpi->siteParameters.at(framework); site.starts_with('^'))
            return site + "," + component;
    return "^" + component;
}

} // namespace

void Bisection::planTrials(const Series& seriesA, const Series& seriesB, const Run& runB) {
    const auto changed = changedSettings(m_a, m_b);
    for (const auto& name : changed) {
        m_first.push_back({name, changed.size() == 1 ? m_b : withSettingOf(m_a, m_b, name)});
        if (changed.size() > 1) m_second.push_back({name, withSettingOf(m_b, m_a, name), true});
    }
    if (changed.empty()) m_a = m_b;
    if (m_b.settings[key::mpiPath] != "auto") return;
    for (const std::string framework : {"pml", "mtl", "btl", "osc"}) {
        if (flattened(m_b.settings).contains("mca " + framework) ||
            flattened(m_b.settings).contains("env OMPI_MCA_" + framework))
            continue;
        for (const auto& component : componentsSeen(seriesB, framework)) {
            if (componentsSeen(seriesA, framework).contains(component) || component == "self") continue;
            auto variant = m_b;
            const auto value =
                excluding(component, framework, runB.inventory(seriesB.step.from(), seriesB.step.variant));
            if (!variant.settings.set(key::mca, fmt::format("{}={}", framework, value))) continue;
            variant.label = {{"name", fmt::format("{} with mca {}={}", m_nameB, framework, value)}};
            m_first.push_back({"mca " + framework, std::move(variant), true});
        }
    }
}

Result<Plan> Bisection::planOf(const std::vector<Trial>& trials) const {
    std::vector variants{m_a};
    for (const auto& trial : trials)
        if (trial.variant.label != m_b.label) variants.push_back(trial.variant);
    if (m_a.label != m_b.label) variants.push_back(m_b);
    return interleavedPlan(std::move(variants), m_rounds);
}

Result<Bisection> Bisection::of(const Comparison& comparison, std::optional<int> rounds) {
    if (comparison.sides.size() != 2)
        return fail(FailureKind::Usage, "Bisecting takes exactly two runs or variants.");
    if (const auto confirmable = confirmPlan(comparison); !confirmable)
        return tl::unexpected(confirmable.error());
    auto pairings = comparison.pairings;
    const Pairing* focus = nullptr;
    for (auto& pairing : pairings) {
        // That a run was stopped is no change in what it measured.
        std::erase_if(pairing.ratio.points, [](const PointRatio& point) { return point.notReached; });
        const auto purpose = comparison.seriesOf(pairing).step.purpose;
        const bool alike = !pairing.ratio.unlike && purpose == comparison.baselineOf(pairing).step.purpose;
        if (alike && (purpose == Purpose::Measure || purpose == Purpose::UnderLoad) &&
            !pairing.ratio.points.empty() && (!focus || weightOf(pairing) > weightOf(*focus)))
            focus = &pairing;
    }
    if (!focus)
        return fail(FailureKind::Usage,
                    "The two have no test and size in common, so there is no change to explain.");

    const auto& runA = *comparison.sides.front().run;
    const auto& runB = *comparison.sides.back().run;
    const auto& seriesA = comparison.baselineOf(*focus);
    const auto& seriesB = comparison.seriesOf(*focus);
    const auto setUpA = setUpOf(runA, seriesA);
    const auto setUpB = setUpOf(runB, seriesB);
    if (!setUpA || !setUpB || !findTest(seriesA.step.test) || !findTest(seriesB.step.test))
        return fail(FailureKind::Usage, "A run's series do not belong to its plan.");
    const auto points = tellingPoints(*focus);

    Bisection bisection;
    bisection.m_a = narrowed(*setUpA, seriesA, points);
    bisection.m_b = narrowed(*setUpB, seriesB, points);
    bisection.m_a.label["name"] = bisection.m_nameA = comparison.sides.front().name;
    bisection.m_b.label["name"] = bisection.m_nameB = comparison.sides.back().name;
    if (seriesB.step.test.starts_with("mpi."))
        pinMpi({{&bisection.m_a, runA.inventory(seriesA.step.from(), seriesA.step.variant)},
                {&bisection.m_b, runB.inventory(seriesB.step.from(), seriesB.step.variant)}});
    bisection.m_rounds = rounds.value_or(bisectRounds);
    bisection.m_storedA = seriesA;
    const auto& top = points.front();
    bisection.m_worse = top.ratio ? (top.ratio > 1) == focus->ratio.isLatency : top.verdict == Verdict::Worse;
    std::vector<double> changes;
    std::vector<std::string> sizes;
    for (const auto& point : points) {
        changes.push_back(sizeOfChange(point));
        sizes.push_back(formatBytes(point.bytes));
    }
    bisection.m_storedChange = medianOf(changes);
    bisection.m_focus =
        fmt::format("{}{} at {}", seriesB.step.test,
                    seriesB.step.purpose == Purpose::UnderLoad ? " under load" : "", join(sizes));
    // Where each side has an installation of its own, the reruns try all that differs in MPI.
    const bool triesMpi = valueIn(bisection.m_a, "mpi-prefix") != valueIn(bisection.m_b, "mpi-prefix");
    for (const auto& difference : comparison.differences)
        if (difference.aspect != Aspect::Setting && !(triesMpi && difference.aspect == Aspect::Mpi))
            bisection.m_unsettable.push_back(difference.name);
    bisection.planTrials(seriesA, seriesB, runB);
    return bisection.planOf(bisection.m_first).map([&](Plan plan) {
        bisection.m_plan = std::move(plan);
        return bisection;
    });
}

} // namespace rdmascope
