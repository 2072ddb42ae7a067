// A report's runs as JUnit XML: a failure is a figure that is not good enough, and an error one that could
// not be measured.
#include "core/report/sections.h"

#include "core/analysis/wording.h"
#include "core/base/printable.h"
#include "core/base/text.h"
#include "core/report/markup.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

enum class CaseOutcome { Passed, Failure, Error, Skipped };

constexpr auto namesOf(CaseOutcome) {
    return std::array{"passed", "failure", "error", "skipped"};
}

struct TestCase {
    std::string group;
    std::string name;
    CaseOutcome outcome = CaseOutcome::Passed;
    std::string message;

    bool isBad() const { return outcome == CaseOutcome::Failure || outcome == CaseOutcome::Error; }
};

using TestCases = std::vector<TestCase>;

std::string xmlText(std::string_view text) {
    return markupText(printableLine(text));
}

void addMarkCases(TestCases& cases, const std::vector<RequirementCheck>& checks) {
    for (const auto& check : checks) {
        const auto unmet = check.fallsShort ? CaseOutcome::Failure : CaseOutcome::Error;
        const auto name = fmt::format("{} {}{}", check.requirement, describeSubject(check),
                                      check.underLoad ? " under load" : "");
        cases.push_back(
            {"marks", std::string(trim(name)), check.met ? CaseOutcome::Passed : unmet, check.measured});
    }
}

// Those that no mark judges. A cluster's are judged through its nodes.
void addSeriesCases(TestCases& cases, const Report& report, const Run& run,
                    const std::vector<RequirementCheck>& checks) {
    std::set<SeriesId> judged;
    for (const auto& check : checks)
        if (check.series) judged.insert(*check.series);
    for (const auto index : seriesToJudge(run)) {
        const auto& series = run.series[index];
        if (judged.contains(index)) continue;
        const auto name = fmt::format("{} {}", seriesLabel(run, series), describeEnds(series.step));
        if (series.status != Status::Complete)
            cases.push_back({"series", name, CaseOutcome::Error,
                             series.failure ? series.failure->message() : "It was not finished."});
        else if (!report.summaries.at(&run).isCluster)
            cases.push_back({"series", name, CaseOutcome::Skipped,
                             "No pass mark applies. " + headlineText(run, series, report.unit)});
    }
}

TestCases casesOfRun(const Report& report, const Run& run) {
    const auto& summary = report.summaries.at(&run);
    const auto checks = checkRequirements(run);
    TestCases cases;
    for (const auto& failure : run.failures)
        cases.push_back(
            {"run", failure.node.empty() ? "the run" : failure.node, CaseOutcome::Error, failure.message()});
    addMarkCases(cases, checks);
    addSeriesCases(cases, report, run, checks);
    for (const auto& node : summary.isCluster ? summary.nodes : std::vector<NodeHealth>()) {
        const auto bad = node.state == Health::Slow ? CaseOutcome::Failure : CaseOutcome::Error;
        cases.push_back({"nodes", node.name, node.fault ? bad : CaseOutcome::Passed,
                         node.fault ? describe(*node.fault, report.unit) : ""});
    }
    if (summary.result == RunResult::Fail && std::ranges::none_of(cases, &TestCase::isBad))
        cases.push_back({"run", "findings", CaseOutcome::Failure, headlineOf(summary, report.unit)});
    return cases;
}

TestCases casesOfComparison(const Comparison& comparison) {
    TestCases cases;
    for (const auto& pairing : comparison.pairings) {
        const auto& side = comparison.sides[pairing.side].name;
        const bool worse =
            std::ranges::count(pairing.ratio.points, Verdict::Worse, &PointRatio::verdict) != 0;
        cases.push_back({"comparison", fmt::format("{} of {}", pairing.heading, side),
                         worse ? CaseOutcome::Failure : CaseOutcome::Passed,
                         fmt::format("{} is {}.", side, describe(pairing.ratio))});
    }
    return cases;
}

std::string suiteXml(const std::string& name, const std::string& attributes, const std::string& headline,
                     const TestCases& cases) {
    const auto count = [&](CaseOutcome outcome) {
        return std::ranges::count(cases, outcome, &TestCase::outcome);
    };
    auto xml =
        fmt::format("  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\"{}>\n",
                    xmlText(name), cases.size(), count(CaseOutcome::Failure), count(CaseOutcome::Error),
                    count(CaseOutcome::Skipped), attributes);
    for (const auto& [group, title, outcome, message] : cases) {
        const auto body = outcome == CaseOutcome::Passed
                              ? fmt::format("<system-out>{}</system-out>", xmlText(message))
                              : fmt::format("<{} message=\"{}\"/>", nameOf(outcome), xmlText(message));
        xml += fmt::format("    <testcase classname=\"rdmascope.{}\" name=\"{}\">{}</testcase>\n", group,
                           xmlText(title), body);
    }
    return xml + fmt::format("    <system-out>{}</system-out>\n  </testsuite>\n", xmlText(headline));
}

} // namespace

std::string junitOf(const Report& report) {
    std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
    for (const auto& run : report.runs) {
        auto attributes = fmt::format(" time=\"{:.3f}\"", run->duration.count());
        if (!run->startedAt.empty())
            attributes += fmt::format(" timestamp=\"{}\"", xmlText(run->startedAt.substr(0, 19)));
        // Servers follow a suite from night to night by its name, so that has no date.
        const auto name = run->annotation.name.empty() ? describeNodes(*run) : run->annotation.name;
        xml += suiteXml(runPrefix(report, *run) + name, attributes,
                        headlineOf(report.summaries.at(run.get()), report.unit), casesOfRun(report, *run));
    }
    // Variants are meant to differ.
    if (report.runs.size() > 1)
        xml +=
            suiteXml("comparison", "", report.comparison->headline(), casesOfComparison(*report.comparison));
    return xml + "</testsuites>\n";
}

} // namespace rdmascope
