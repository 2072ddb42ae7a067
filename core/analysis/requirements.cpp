#include "core/analysis/requirements.h"

#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/seriesview.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/model/event.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

struct Judgement {
    std::string measured;
    std::optional<bool> met; // nothing where it cannot be judged
};

struct RequirementJudge {
    const Run& run;
    const NodeIndex& nodes;
    const Series& series;
    const Point& point;
    const std::string& where; // " at 8 B under load"

    Judgement operator()(const LatencyLimit& limit) const {
        if (const auto figure = point.latency(limit.statistic))
            return {formatTime(*figure) + where, *figure < limit.most};
        return {fmt::format("{} {}{}", point.reported ? "the tool's output has no" : "too few samples for",
                            nameOf(limit.statistic), where)};
    }
    Judgement operator()(const Rate& least) const {
        const auto rate = point.rate();
        return rate ? Judgement{formatRate(*rate) + where, *rate > least} : Judgement{"no bandwidth" + where};
    }
    Judgement operator()(const LinkShare& wanted) const {
        const auto ceiling = ceilingOf(SeriesView(run, series, &nodes));
        if (!ceiling)
            return {fmt::format(
                "not judged{}: this path has no known link rate; give a rate, such as bw>90Gb/s", where)};
        const auto rate = point.rate().value_or(Rate{});
        const double share = rate.bytesPerSecond / ceiling->rate.bytesPerSecond;
        return {fmt::format("{}{}, {:.1f}% of {}", formatRate(rate), where, 100 * share,
                            formatRate(ceiling->rate)),
                share > wanted.least};
    }
};

// A complete retest stands in for the first measurement of its pair.
std::vector<SeriesId> seriesToJudge(const Run& run) {
    std::map<SeriesKey, SeriesId> retests;
    for (const auto index : run.seriesIds())
        if (const auto& series = run.series[index];
            series.step.purpose == Purpose::Retest && series.status == Status::Complete)
            retests[series.step.seriesKey()] = index;
    std::vector<SeriesId> chosen;
    for (const auto index : run.seriesIds()) {
        const auto& step = run.series[index].step;
        if (isUnidentified(run.series[index])) continue;
        if (step.purpose == Purpose::UnderLoad) chosen.push_back(index);
        if (step.purpose != Purpose::Measure) continue;
        const auto retest = retests.empty() ? retests.end() : retests.find(step.seriesKey());
        chosen.push_back(retest == retests.end() ? index : retest->second);
    }
    return chosen;
}

std::string sizeAndLoad(const RequirementCheck& check) {
    const auto size = check.bytes ? " at " + formatBytes(*check.bytes) : "";
    return check.underLoad ? size + " under load" : size;
}

// The trip that an outage struck has no sample, and may have been the longest.
bool mayHaveMissedItsMaximum(const Requirement& requirement, const Series& series) {
    const auto* limit = std::get_if<LatencyLimit>(&requirement);
    const auto isOutage = [](const Failure& failure) { return failure != runStoppedFailure(); };
    return limit && limit->statistic == Statistic::Max && std::ranges::any_of(series.interruptions, isOutage);
}

class RequirementChecker {
public:
    explicit RequirementChecker(const Run& run)
        : m_run(run), m_nodes(run), m_judged(seriesToJudge(run)), m_missing(missingSeries(run)) {
        for (const auto index : run.seriesIds())
            if (const auto& series = run.series[index];
                series.step.purpose == Purpose::MoreQps && series.status == Status::Complete)
                m_moreQps[series.step.seriesKey()] = index;
        for (const auto index : m_judged) {
            const auto& series = run.series[index];
            if (const auto size = judgedSize(series))
                m_sizes[series.step.variant].emplace(series.step.test, *size);
        }
    }

    void check(const std::string& text, std::vector<RequirementCheck>& checks) const {
        const auto requirement = valueOrThrow(parseRequirement(text)); // Settings holds only those that parse
        const bool latency = std::holds_alternative<LatencyLimit>(requirement);
        const auto before = checks.size();
        for (const auto index : m_judged)
            if (m_run.series[index].step.isLatency() == latency)
                checks.push_back(checkWithFollowUp(text, requirement, index));
        for (const auto& missing : m_missing)
            if ((missing.test->metric == Metric::Latency) == latency)
                checks.push_back(checkMissing(text, missing));
        if (checks.size() == before)
            checks.push_back(
                {text, std::nullopt, latency ? "no latency test was run" : "no bandwidth test was run"});
    }

private:
    // For a series that never had sizes: that of the test's other pairs, else that of the plan.
    std::optional<Bytes> intendedSize(const RequirementCheck& check, bool latency) const {
        if (const auto sizes = m_sizes.find(check.variant); sizes != m_sizes.end())
            if (const auto size = sizes->second.find(check.test); size != sizes->second.end())
                return size->second;
        if (!m_run.plan.settings.has(key::sizes) || everyVariantSets(m_run.plan, key::sizes))
            return std::nullopt;
        const auto sizes = valueOrThrow(parseSizes(m_run.plan.settings[key::sizes]));
        return latency ? sizes.front() : sizes.back();
    }

    RequirementCheck checkMissing(const std::string& text, const MissingSeries& missing) const {
        RequirementCheck check{.requirement = text,
                               .test = std::string(missing.test->name),
                               .variant = missing.variant,
                               .nodes = missing.nodes,
                               .underLoad = missing.purpose == Purpose::UnderLoad};
        check.bytes = intendedSize(check, missing.test->metric == Metric::Latency);
        check.measured = "not measured" + sizeAndLoad(check);
        return check;
    }

    // A port that one queue pair does not fill is judged by several, and both figures are given.
    RequirementCheck checkWithFollowUp(const std::string& text, const Requirement& requirement,
                                       SeriesId index) const {
        auto check = checkSeries(text, requirement, index);
        const auto more =
            check.fallsShort ? m_moreQps.find(m_run.series[index].step.seriesKey()) : m_moreQps.end();
        if (more == m_moreQps.end()) return check;
        auto second = checkSeries(text, requirement, more->second);
        second.measured = fmt::format("{}, with {} queue pairs; with one, {}", second.measured,
                                      m_run.series[more->second].step.settings[key::qps], check.measured);
        return second;
    }

    RequirementCheck checkSeries(const std::string& text, const Requirement& requirement,
                                 SeriesId index) const {
        const auto& series = m_run.series[index];
        const auto& step = series.step;
        RequirementCheck check{.requirement = text,
                               .series = index,
                               .test = step.test,
                               .variant = step.variant,
                               .bytes = judgedSize(series),
                               .underLoad = step.purpose == Purpose::UnderLoad};
        for (const auto& end : step.ends) check.nodes.push_back(end.node);
        if (!check.bytes) check.bytes = intendedSize(check, step.isLatency());
        const auto* point = judgedPoint(series);
        if (!point) {
            check.measured = "not measured" + sizeAndLoad(check);
            return check;
        }
        const auto where = sizeAndLoad(check) + fewSamplesNote(point->fewSamples());
        auto [measured, met] =
            std::visit(RequirementJudge{m_run, m_nodes, series, *point, where}, requirement);
        check.measured = std::move(measured);
        check.fallsShort = met == false;
        check.met = met == true && series.status == Status::Complete;
        check.fewSamples = point->hasFewSamples();
        if (series.status != Status::Complete)
            check.measured += fmt::format(", but the series is {}", nameOf(series.status));
        if (check.met && mayHaveMissedItsMaximum(requirement, series)) {
            check.met = false;
            check.measured += ", but the series was interrupted";
        }
        return check;
    }

    const Run& m_run;
    NodeIndex m_nodes;
    std::vector<SeriesId> m_judged;
    std::map<SeriesKey, SeriesId> m_moreQps;
    std::vector<MissingSeries> m_missing;
    std::map<VariantLabel, std::map<std::string, Bytes>> m_sizes; // by test
};

} // namespace

std::vector<RequirementCheck> checkRequirements(const Run& run) {
    std::vector<RequirementCheck> checks;
    const auto requirements = run.plan.settings[key::require];
    if (requirements.empty()) return checks;
    const RequirementChecker checker(run);
    for (const auto& text : requirements) checker.check(text, checks);
    // Not all that a run lacks can be named: a cut file does not say which default tests were to follow.
    if (std::ranges::all_of(checks, &RequirementCheck::met) && isIncomplete(run))
        for (const auto& text : requirements)
            checks.push_back({text, std::nullopt, "the run is not complete"});
    return checks;
}

std::string describeOutcome(const std::vector<RequirementCheck>& checks) {
    const auto unmet = std::ranges::count(checks, false, &RequirementCheck::met);
    return unmet == 0 ? fmt::format("Pass: {0} of {0} checks met", checks.size())
                      : fmt::format("Fail: {} of {} checks not met", unmet, checks.size());
}

std::string describeSubject(const RequirementCheck& check) {
    std::vector parts{check.test, describeEnds(check.test, check.nodes), describe(check.variant)};
    std::erase(parts, "");
    return join(parts, " ");
}

} // namespace rdmascope
