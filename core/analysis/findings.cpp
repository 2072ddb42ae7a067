#include "core/analysis/findings.h"

#include "core/analysis/coverage.h"
#include "core/analysis/rules/rules.h"
#include "core/analysis/verdict.h"

#include <algorithm>

namespace rdmascope {
namespace {

using namespace rules;

void applyRule(const Rule& rule, const Reading& reading, Notes& notes) {
    if (rule.needs != Needs::Figures && reading.sides.empty())
        notes.unchecked(rule.id, "Another tool's file does not record this.");
    else if (rule.needs == Needs::Choices || !reading.series.points.empty())
        rule.check(reading, notes);
    else if (reading.series.status == Status::Planned)
        notes.unchecked(rule.id, "This is known only once it is measured.");
}

} // namespace

Diagnosis diagnose(const Run& run) {
    Notes notes;
    const NodeIndex nodes(run);
    for (const auto& failure : run.failures) reportFailure(failure, notes);
    reportDamage(run, notes);
    const auto cutOff = findCutOffNode(run);
    for (std::size_t index = 0; index < run.series.size(); ++index) {
        const Reading reading(run, run.series[index], &nodes);
        notes.turnTo({index});
        if (reading.series.failure) explainFailure(reading, index, cutOff, notes);
        if (isUnidentified(reading.series)) continue;
        for (const auto& rule : ruleTable())
            if (rule.check) applyRule(rule, reading, notes);
    }
    const auto matrices = matricesOf(run);
    for (const auto& matrix : matrices) blameSlowPairs(run, matrix, notes);
    auto diagnosis = notes.finish();
    diagnosis.verdict = verdictOf(run, matrices);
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
    for (std::size_t index = 0; index < run.series.size(); ++index)
        if (const auto& series = run.series[index]; series.failure && !explained[index])
            add(series.failure->message(), series.step.test);
    return reports;
}

} // namespace rdmascope
