// Reading a bisection's runs.
#include "core/compare/bisect.h"

#include "core/base/text.h"
#include "core/compare/confirm.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

constexpr double leastShareOfACause = 0.2;
constexpr double shareThatExplains = 0.5;
constexpr double leastEffect = 0.03;

const Series* seriesOfVariant(const Run& run, const Variant& variant) {
    const auto purpose = run.plan.settings[key::load] ? Purpose::UnderLoad : Purpose::Measure;
    const auto found = std::ranges::find_if(run.series, [&](const Series& series) {
        return series.step.purpose == purpose && std::ranges::includes(series.step.variant, variant.label);
    });
    return found == run.series.end() ? nullptr : &*found;
}

// How far one set-up has moved from another, as a logarithm that is positive in the direction of the change
// that is to be explained.
struct Effect {
    std::optional<Estimate> towards;
    std::optional<double> ratio;
    std::string words;

    bool clear() const { return towards && towards->low > 0 && towards->value >= leastEffect; }
    double size() const { return towards ? towards->value : 0; }
};

// `failing` says that the change itself is a failure. Otherwise a failure is only a set-up that could not be
// tried.
Effect effectOf(const Series* from, const Series* to, bool worse, bool failing) {
    if (!from || !to) return {.words = "not run"};
    if (failing && from->failure.has_value() != to->failure.has_value()) {
        const double size = to->failure.has_value() == worse ? 1 : -1;
        return {.towards = Estimate{size, size, size},
                .words = to->failure ? "fails: " + to->failure->cause : "works"};
    }
    if (failing) return {.towards = Estimate{}, .words = to->failure ? "fails as well" : "works as well"};
    const auto change = overallChange(*from, *to);
    if (!change) {
        const auto& failure = to->failure ? to->failure : from->failure;
        return {.words = failure ? "could not be tried: " + failure->cause : "too few rounds"};
    }
    const bool isLatency = from->step.isLatency();
    const bool differs = (change->low > 0 || change->high < 0) && std::abs(change->value) >= leastEffect;
    return {.towards = worse == isLatency ? *change : Estimate{-change->value, -change->high, -change->low},
            .ratio = std::exp(change->value),
            .words = differs ? describeChange(std::exp(change->value), isLatency) : "no clear change"};
}

std::string tooNoisy(const std::string& focus) {
    return fmt::format("The rounds differ too much to tell what changes {}. Try more of them.", focus);
}

} // namespace

// The plans measure alike today. Either both are as A was, or both as B was.
void Bisection::explainAbsence(const Series& today, BisectOutcome& outcome) const {
    std::vector<double> changes, clearChanges;
    for (const auto& point : ratioOf(m_storedA, today, false).points) {
        if (point.notReached) continue;
        const bool moved = point.verdict == (m_worse ? Verdict::Worse : Verdict::Better);
        const double direction = m_worse == today.step.isLatency() ? 1 : -1;
        changes.push_back(point.ratio ? direction * std::log(*point.ratio) : moved ? INFINITY : 0);
        clearChanges.push_back(moved ? changes.back() : 0);
    }
    const auto remains = [&](const std::vector<double>& sizes) {
        return !sizes.empty() && medianOf(sizes) > 0 && medianOf(sizes) >= m_storedChange * shareThatExplains;
    };
    if (!remains(changes)) {
        outcome.result = BisectResult::NotReproduced;
        outcome.summary = fmt::format(
            "The change in {} does not reproduce: both plans now measure much as {} did.", m_focus, m_nameA);
        return;
    }
    if (!remains(clearChanges)) {
        outcome.summary = tooNoisy(m_focus);
        return;
    }
    outcome.result = BisectResult::Elsewhere;
    outcome.summary = fmt::format(
        "The change in {} is there with the baseline's plan too, so it lies in something that cannot be set "
        "from here. "
        "{}",
        m_focus,
        m_unsettable.empty()
            ? "Nothing else that was recorded differs, which leaves the fabric, other load, or drift."
            : fmt::format("That may be the fabric, other load, drift, or what else differs: {}.",
                          join(m_unsettable)));
}

BisectOutcome Bisection::read(const Run& rerun, const BisectOutcome& earlier) const {
    const auto* a = seriesOfVariant(rerun, m_a);
    const auto* b = seriesOfVariant(rerun, m_b);
    const bool failing = std::isinf(m_storedChange);
    const bool second = !m_second.empty() && seriesOfVariant(rerun, m_second.front().variant);
    BisectOutcome outcome{.causes = earlier.causes, .trials = earlier.trials};
    if (!a || !b || rerun.status == Status::Cancelled || (!failing && (a->failure || b->failure))) {
        outcome.summary = "The rerun did not finish. " + whyUnfinished(rerun);
        return outcome;
    }

    const auto whole = effectOf(a, b, m_worse, failing);
    if (a != b && !second) outcome.trials.push_back({m_nameB, m_nameA, whole.words, whole.ratio});
    const double toExplain = whole.clear() ? whole.size() : failing ? 1 : m_storedChange;
    double explained = 0;
    std::vector<std::string> culprits;
    for (const auto& trial : second ? m_second : m_first) {
        const auto* tried = seriesOfVariant(rerun, trial.variant);
        const auto effect = effectOf(trial.fromB ? b : a, tried, m_worse != trial.fromB, failing);
        // An excluded component can undo a change that A's plan no longer escapes.
        const bool shown = whole.clear() || trial.fromB;
        const bool cause = effect.clear() &&
                           effect.size() >= toExplain * (shown ? leastShareOfACause : shareThatExplains) &&
                           (shown || whole.size() >= effect.size() * shareThatExplains);
        if (tried != b)
            outcome.trials.push_back(
                {describe(trial.variant.label), trial.fromB ? m_nameB : m_nameA, effect.words, effect.ratio});
        if (!cause) continue;
        outcome.trials.back().cause = true;
        explained += effect.size();
        if (std::ranges::count(outcome.causes, trial.setting) == 0) outcome.causes.push_back(trial.setting);
        culprits.push_back(
            fmt::format("{} {}{}", describe(trial.variant.label), failing ? "" : "is ", effect.words));
        if (culprits.back().ends_with('.')) culprits.back().pop_back(); // a failure's cause is a sentence
    }

    if (whole.clear() && explained < toExplain * shareThatExplains && !second && !m_second.empty()) {
        outcome.summary =
            "The change reproduces, but no one difference makes it. Next, each is taken back in turn.";
        if (auto next = planOf(m_second)) outcome.next = std::move(*next);
    } else if (!outcome.causes.empty()) {
        outcome.result = BisectResult::Found;
        outcome.summary =
            fmt::format("The change in {} comes from {}{}: {}.", m_focus, join(outcome.causes, " and "),
                        second && outcome.causes.size() > 1 ? " together" : "", join(culprits, "; "));
    } else if (whole.clear() || (a != b && !whole.towards) ||
               whole.size() >= std::max(toExplain * shareThatExplains, leastEffect)) {
        outcome.summary = tooNoisy(m_focus);
    } else {
        explainAbsence(*a, outcome);
    }
    return outcome;
}

} // namespace rdmascope
