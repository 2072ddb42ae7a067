#include "core/analysis/findings.h"

#include "core/analysis/rules/rules.h"
#include "core/analysis/verdict.h"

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
    for (std::size_t index = 0; index < run.series.size(); ++index) {
        const Reading reading(run, run.series[index], &nodes);
        notes.turnTo({index});
        if (reading.series.failure) explainFailure(reading, index, notes);
        for (const auto& rule : ruleTable())
            if (rule.check) applyRule(rule, reading, notes);
    }
    const auto matrices = matricesOf(run);
    for (const auto& matrix : matrices) blameSlowPairs(run, matrix, notes);
    auto diagnosis = notes.finish();
    diagnosis.verdict = verdictOf(run, matrices);
    return diagnosis;
}

} // namespace rdmascope
