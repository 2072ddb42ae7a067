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
    const auto purpose = std::ranges::any_of(variantsOf(run.plan), hasLoad, &Variant::settings)
                             ? Purpose::UnderLoad
                             : Purpose::Measure;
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

// Today's change where it shows, else the stored one. That of a failure counts as 1.
double sizeToExplain(const Effect& whole, double storedChange) {
    if (whole.clear()) return whole.size();
    return std::isinf(storedChange) ? 1 : storedChange;
}

bool isCause(const Effect& effect, const Effect& whole, double toExplain, bool takenFromB) {
    if (!effect.clear()) return false;
    // A component that is taken out of B can undo a change which today shows with A's plan too.
    if (whole.clear() || takenFromB) return effect.size() >= toExplain * leastShareOfACause;
    // B is not clearly different today, so the trial must explain much, and B must lean the same way.
    return effect.size() >= toExplain * shareThatExplains &&
           whole.size() >= effect.size() * shareThatExplains;
}

std::string culpritClause(const Variant& variant, const Effect& effect, bool failing) {
    auto clause = fmt::format("{} {}{}", describe(variant.label), failing ? "" : "is ", effect.words);
    if (clause.ends_with('.')) clause.pop_back(); // a failure's cause is a sentence
    return clause;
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
        if (point.ratio)
            changes.push_back(direction * std::log(*point.ratio));
        else
            changes.push_back(moved ? INFINITY : 0);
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

bool Bisection::isOfAFailure() const {
    return std::isinf(m_storedChange);
}

// Adds each trial to the outcome, and the setting of each that is a cause.
Bisection::Culprits Bisection::readTrials(const Run& rerun, const std::vector<PlannedTrial>& trials,
                                          BisectOutcome& outcome) const {
    const auto* a = seriesOfVariant(rerun, m_a);
    const auto* b = seriesOfVariant(rerun, m_b);
    const auto whole = effectOf(a, b, m_worse, isOfAFailure());
    const double toExplain = sizeToExplain(whole, m_storedChange);

    Culprits culprits;
    for (const auto& trial : trials) {
        const auto* tried = seriesOfVariant(rerun, trial.variant);
        // Taking a cause out of B undoes the change, so there the expected effect is the reverse.
        const bool expectWorse = trial.fromB ? !m_worse : m_worse;
        const auto effect = effectOf(trial.fromB ? b : a, tried, expectWorse, isOfAFailure());
        // A lone difference is tried as B itself, which is listed already.
        if (tried != b)
            outcome.trials.push_back(
                {describe(trial.variant.label), trial.fromB ? m_nameB : m_nameA, effect.words, effect.ratio});
        if (!isCause(effect, whole, toExplain, trial.fromB)) continue;

        outcome.trials.back().cause = true;
        if (std::ranges::count(outcome.causes, trial.setting) == 0) outcome.causes.push_back(trial.setting);
        culprits.clauses.push_back(culpritClause(trial.variant, effect, isOfAFailure()));
        culprits.share += effect.size() / toExplain;
    }
    return culprits;
}

BisectOutcome Bisection::read(const Run& rerun, const BisectOutcome& earlier) const {
    const auto* a = seriesOfVariant(rerun, m_a);
    const auto* b = seriesOfVariant(rerun, m_b);
    BisectOutcome outcome{.causes = earlier.causes, .trials = earlier.trials};
    if (!a || !b || rerun.status == Status::Cancelled || (!isOfAFailure() && (a->failure || b->failure))) {
        outcome.summary = "The rerun did not finish. " + whyUnfinished(rerun);
        return outcome;
    }

    // The first rerun puts each difference into A. The second, if there is one, takes each out of B.
    const bool isSecond = !m_second.empty() && seriesOfVariant(rerun, m_second.front().variant);
    const auto whole = effectOf(a, b, m_worse, isOfAFailure());
    if (a != b && !isSecond) outcome.trials.push_back({m_nameB, m_nameA, whole.words, whole.ratio});
    const auto culprits = readTrials(rerun, isSecond ? m_second : m_first, outcome);

    const bool needsSecond =
        !isSecond && !m_second.empty() && whole.clear() && culprits.share < shareThatExplains;
    if (needsSecond) {
        outcome.summary =
            "The change reproduces, but no one difference makes it. Next, each is taken back in turn.";
        if (auto next = planOf(m_second)) outcome.next = std::move(*next);
        return outcome;
    }
    if (!outcome.causes.empty()) {
        const bool together = isSecond && outcome.causes.size() > 1;
        outcome.result = BisectResult::Found;
        outcome.summary =
            fmt::format("The change in {} comes from {}{}: {}.", m_focus, join(outcome.causes, " and "),
                        together ? " together" : "", join(culprits.clauses, "; "));
        return outcome;
    }

    const bool wasNotMeasured = a != b && !whole.towards;
    const bool mayBeThere =
        whole.size() >= std::max(sizeToExplain(whole, m_storedChange) * shareThatExplains, leastEffect);
    if (whole.clear() || wasNotMeasured || mayBeThere)
        outcome.summary = tooNoisy(m_focus);
    else
        explainAbsence(*a, outcome);
    return outcome;
}

} // namespace rdmascope
