// Planning a bisection.
#include "core/compare/bisect.h"

#include "core/base/text.h"
#include "core/compare/confirm.h"
#include "core/transport/mpi/openmpi/mca.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace rdmascope {
namespace {

// Clear changes come before unclear ones, and losses before gains.
std::pair<int, double> interest(const PointRatio& point) {
    if (point.verdict == Verdict::Worse) return {2, point.sizeOfChange()};
    return {point.verdict == Verdict::Better ? 1 : 0, point.sizeOfChange()};
}

// The points that show a pairing's change best. One size alone may have moved by chance, so up to three.
std::vector<PointRatio> tellingPoints(const Pairing& pairing) {
    auto points = pairing.ratio.points;
    std::ranges::stable_sort(points, std::greater(), interest);
    const auto top = points.front();
    std::erase_if(points, [&](const PointRatio& point) {
        return point.verdict != top.verdict || (point.ratio > 1) != (top.ratio > 1) ||
               point.sizeOfChange() < top.sizeOfChange() / 2;
    });
    points.resize(std::min<std::size_t>(points.size(), top.ratio ? 3 : 1));
    std::ranges::sort(points, {}, &PointRatio::bytes);
    return points;
}

// The sum of its changes, with what is unclear counting for little.
double weightOf(const Pairing& pairing) {
    double weight = 0;
    for (const auto& point : pairing.ratio.points)
        weight += (0.1 + interest(point).first) * std::min(point.sizeOfChange(), 10.0);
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
    if (series.step.purpose != Purpose::UnderLoad) eraseLoad(variant.settings);
    valueOrThrow(variant.settings.set(key::test, series.step.test));
    valueOrThrow(variant.settings.set(key::diagnose, "off"));
    if (series.step.spec()->hasSizes()) valueOrThrow(variant.settings.set(key::sizes, sizes));
    if (variant.nodes.size() > series.step.ends.size() && !series.step.ends.empty()) {
        variant.nodes.clear();
        for (const auto& end : series.step.ends) variant.nodes.push_back(end.node);
    }
    holdToRail(variant, {&series.step});
    return variant.forTest(*series.step.spec());
}

// Its value on each node in turn, once if it is the same on all.
std::string valueIn(const Variant& variant, const SettingPart& part) {
    const std::string fallback(specOf(part.setting).fallback);
    std::vector<std::string> values;
    for (const auto& node : variant.nodes) {
        const auto parts = partsOf(variant.settingsOf(node));
        if (parts.contains(part))
            values.push_back(parts.at(part));
        else
            values.push_back(fallback.empty() ? "default" : fallback);
    }
    return std::set(values.begin(), values.end()).size() == 1 ? values.front() : join(values, "/");
}

// A difference between two set-ups that can be tried alone: a setting, or without one the nodes.
using Change = std::optional<SettingPart>;

std::string nameOfChange(const Change& change) {
    return change ? change->text() : "nodes";
}

std::vector<Change> changesBetween(const Variant& a, const Variant& b) {
    std::set<SettingPart> parts;
    for (const auto* variant : {&a, &b})
        for (const auto& node : variant->nodes)
            for (const auto& [part, value] : partsOf(variant->settingsOf(node))) parts.insert(part);

    std::vector<Change> changes;
    if (a.nodes != b.nodes) changes.emplace_back();
    for (const auto& part : parts) {
        const bool isOurs = part.setting == key::sizes || part.setting == key::timeout; // the bisection's own
        if (!isOurs && !specOf(part.setting).has(SettingSpec::WholeRun) &&
            valueIn(a, part) != valueIn(b, part))
            changes.emplace_back(part);
    }
    std::ranges::sort(changes, {}, nameOfChange);
    return changes;
}

void copyPart(const Settings& from, const SettingPart& part, Settings& to) {
    const auto isThePart = [&](const std::string& entry) {
        return part.entry.empty() || splitAssignment(entry).first == part.entry;
    };
    const auto kept = to.list(part.setting);
    to.erase(part.setting);
    for (const auto& entry : kept)
        if (!isThePart(entry)) valueOrThrow(to.set(part.setting, entry));
    for (const auto& entry : from.list(part.setting))
        if (isThePart(entry)) valueOrThrow(to.set(part.setting, entry));
}

Settings ownSettingsAt(const Variant& variant, std::size_t place) {
    if (place >= variant.nodes.size()) return {};
    const auto own = variant.perNode.find(variant.nodes[place]);
    return own == variant.perNode.end() ? Settings() : own->second;
}

// `base`, with that one thing as `donor` has it. Nodes' own settings go by the nodes' places.
Variant withChange(const Variant& base, const Variant& donor, const Change& change) {
    auto changed = base;
    if (change)
        copyPart(donor.settings, *change, changed.settings);
    else
        changed.nodes = donor.nodes;
    for (std::size_t place = 0; place < changed.nodes.size(); ++place) {
        auto own = ownSettingsAt(base, place);
        if (change) copyPart(ownSettingsAt(donor, place), *change, own);
        changed.perNode[changed.nodes[place]] = std::move(own);
    }
    const auto value = change ? valueIn(donor, *change) : join(donor.nodes, ",");
    changed.label = {
        {"name", fmt::format("{} with {}={}", describe(base.label), nameOfChange(change), value)}};
    return changed;
}

} // namespace

void Bisection::planTrials(const Series& seriesA, const Series& seriesB, const Run& runB) {
    const auto changes = changesBetween(m_a, m_b);
    for (const auto& change : changes) {
        const auto name = nameOfChange(change);
        m_first.push_back({name, changes.size() == 1 ? m_b : withChange(m_a, m_b, change)});
        if (changes.size() > 1) m_second.push_back({name, withChange(m_b, m_a, change), true});
    }
    if (changes.empty()) m_a = m_b;

    const auto* node = runB.inventory(seriesB.step.from(), seriesB.step.variant);
    for (const auto& exclusion : openmpi::exclusionsOfNewComponents(seriesA, seriesB, m_b.settings, node)) {
        auto variant = m_b;
        if (!variant.settings.set(key::mca, exclusion)) continue;
        variant.label = {{"name", fmt::format("{} with mca {}", m_nameB, exclusion)}};
        const SettingPart part{key::mca, splitAssignment(exclusion).first};
        m_first.push_back({part.text(), std::move(variant), true});
    }
}

Result<Plan> Bisection::planOf(const std::vector<PlannedTrial>& trials) const {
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
    if (!setUpA || !setUpB || !seriesA.step.spec() || !seriesB.step.spec())
        return fail(FailureKind::Usage, "A run's series do not belong to its plan.");
    const auto points = tellingPoints(*focus);

    Bisection bisection;
    bisection.m_a = narrowed(*setUpA, seriesA, points);
    bisection.m_b = narrowed(*setUpB, seriesB, points);
    bisection.m_a.label["name"] = bisection.m_nameA = comparison.sides.front().name;
    bisection.m_b.label["name"] = bisection.m_nameB = comparison.sides.back().name;
    const bool pinned =
        seriesB.step.isOf(TransportId::Mpi) &&
        pinMpi({{&bisection.m_a, runA.inventory(seriesA.step.from(), seriesA.step.variant), &seriesA},
                {&bisection.m_b, runB.inventory(seriesB.step.from(), seriesB.step.variant), &seriesB}});
    bisection.m_rounds = rounds.value_or(bisectRounds);
    bisection.m_storedA = seriesA;
    const auto& top = points.front();
    bisection.m_worse = top.ratio ? (top.ratio > 1) == focus->ratio.isLatency : top.verdict == Verdict::Worse;
    std::vector<double> changes;
    std::vector<std::string> sizes;
    for (const auto& point : points) {
        changes.push_back(point.sizeOfChange());
        sizes.push_back(formatBytes(point.bytes));
    }
    bisection.m_storedChange = medianOf(changes);
    bisection.m_focus =
        fmt::format("{}{} at {}", seriesB.step.test,
                    seriesB.step.purpose == Purpose::UnderLoad ? " under load" : "", join(sizes));
    // Where each side has an installation or site parameters of its own, the reruns try all that differs in
    // MPI.
    const bool triesMpi =
        pinned || valueIn(bisection.m_a, {key::mpiPrefix}) != valueIn(bisection.m_b, {key::mpiPrefix});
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
