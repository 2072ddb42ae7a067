#include "core/analysis/findings.h"

#include "core/analysis/coverage.h"
#include "core/analysis/rules/rules.h"

#include <algorithm>

namespace rdmascope {
namespace {

using namespace rules;

void applyRule(const Rule& rule, const SeriesView& view, FindingSink& sink) {
    if (rule.suppressedBy && sink.hasFound(*rule.suppressedBy)) return;
    if (rule.needs != Needs::Figures && view.ends.empty())
        sink.unchecked(rule.id, "Another tool's file does not record this.");
    else if (rule.needs == Needs::Choices || !view.series.points.empty())
        rule.check(view, sink);
    else if (view.series.status == Status::Planned)
        sink.unchecked(rule.id, "This is known only once it is measured.");
}

} // namespace

Diagnosis diagnose(const Run& run) {
    FindingSink sink;
    const NodeIndex nodes(run);
    for (const auto& failure : run.failures) reportFailure(failure, sink);
    reportDamage(run, sink);
    const auto cutOff = findCutOffNode(run);
    for (const auto index : run.seriesIds()) {
        const SeriesView view(run, run.series[index], &nodes);
        sink.setSeries({index});
        if (view.series.failure) explainFailure(view, index, cutOff, sink);
        if (isUnidentified(view.series) || view.step.runsReference()) continue;
        for (const auto& rule : ruleTable())
            if (rule.check) applyRule(rule, view, sink);
    }
    const auto matrices = matricesOf(run);
    for (const auto& matrix : matrices) blameSlowPairs(run, matrix, sink);
    auto diagnosis = sink.finish();
    diagnosis.summary = summaryOf(run, matrices);
    return diagnosis;
}

std::vector<FailureReport> failureReports(const Run& run, const Diagnosis& diagnosis) {
    std::vector<FailureReport> reports;
    std::unordered_map<std::string, std::size_t> places;
    const auto add = [&](const std::string& message, const std::string& test) {
        const auto [place, isNew] = places.try_emplace(message, reports.size());
        if (isNew) reports.push_back({message});
        auto& tests = reports[place->second].tests;
        if (!test.empty() && std::ranges::count(tests, test) == 0) tests.push_back(test);
    };
    std::vector<bool> explained(run.series.size());
    for (const auto& finding : diagnosis.findings) {
        if (!finding.isRootCause) continue;
        const auto message = finding.message + " " + finding.remedy;
        add(message, "");
        for (const auto index : finding.series) {
            add(message, run.series[index].step.test);
            explained[index] = true;
        }
    }
    for (const auto& failure : run.failures)
        if (failure.jumpHost.empty()) add(failure.message(), "");
    for (const auto index : run.seriesIds())
        if (const auto& series = run.series[index]; series.failure && !explained[index])
            add(series.failure->message(), series.step.test);
    return reports;
}

} // namespace rdmascope
