// What a report opens with: the verdict, the headline figures, and pass or fail.
#include "core/report/sections.h"

#include "core/analysis/figures.h"
#include "core/analysis/path.h"
#include "core/analysis/requirements.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/report/comparisontables.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

using block::Mark;

block::Cell passOrFail(bool met) {
    return met ? block::Cell{"pass", Mark::Good} : block::Cell{"FAIL", Mark::Bad};
}

block::Cell statusCell(Status status) {
    const std::string text(nameOf(status));
    if (status == Status::Complete) return {text, Mark::Plain};
    return {text, status == Status::Failed ? Mark::Bad : Mark::Warning};
}

block::Callout runVerdict(const Report& report, const Run& run) {
    constexpr std::size_t mostFindingsUpFront = 3;
    const auto& diagnosis = report.diagnoses.at(&run);
    const auto prefix = runPrefix(report, run);
    block::Callout callout{.mark = diagnosis.passed.empty() ? Mark::Plain : Mark::Good};
    const auto worsen = [&](Mark mark) {
        if (callout.mark != Mark::Bad) callout.mark = mark;
    };
    if (const auto checks = checkRequirements(run); !checks.empty()) {
        callout.lead.push_back(prefix + describeOutcome(checks) + ".");
        if (!std::ranges::all_of(checks, &RequirementCheck::met)) worsen(Mark::Bad);
    }
    if (run.status != Status::Complete) {
        callout.lead.push_back(
            fmt::format("{}The run is not complete: its status is {}.", prefix, nameOf(run.status)));
        worsen(run.status == Status::Failed ? Mark::Bad : Mark::Warning);
    }
    if (diagnosis.summary) {
        auto& place = callout.lead.empty() && !report.comparison ? callout.lead : callout.lines;
        place.push_back(prefix + describe(*diagnosis.summary, report.unit));
    }

    std::size_t told = 0;
    for (const auto& finding : diagnosis.findings) {
        if (finding.severity == Severity::Info) continue;
        worsen(finding.severity == Severity::Error ? Mark::Bad : Mark::Warning);
        if (++told <= mostFindingsUpFront) callout.lines.push_back(prefix + finding.message);
    }
    if (told > mostFindingsUpFront)
        callout.lines.push_back(fmt::format("All {} findings follow below.", told));
    return callout;
}

void addRunList(Report& report) {
    block::Table table{.header = {"", "Run", "Started (UTC)", "Tags", "Status"}};
    for (const auto& run : report.runs) {
        auto started = run->startedAt.substr(0, 19);
        std::ranges::replace(started, 'T', ' ');
        table.add({runLetter(report, *run),
                   run->annotation.name.empty() ? describeNodes(*run) : run->annotation.name, started,
                   join(run->annotation.tags)});
        table.rows.back().push_back(statusCell(run->status));
    }
    addCapped(report, std::move(table), SIZE_MAX);
    for (const auto& run : report.runs)
        for (const auto& line : split(run->annotation.notes, "\n"))
            report.blocks.emplace_back(block::Paragraph{runPrefix(report, *run) + line});
}

void addMatrixSummaries(Report& report, const Run& run) {
    block::Table table{.header = {"Test", "Pairs", "Best", "Median", "Worst", "Slow", "Not measured"},
                       .textColumns = 1};
    bool fewSamples = false;
    for (const auto& matrix : matricesOf(run)) {
        const auto summary = summaryOf(matrix);
        table.add({fmt::format("{}{} {}", runPrefix(report, run), matrix.test, describe(matrix.variant)),
                   formatCount(matrix.pairCount())});
        auto& row = table.rows.back();
        if (!summary.measured.empty())
            for (const auto* cell : {&summary.best(), &summary.middle(), &summary.worst()}) {
                row.push_back({formatCell(matrix, *cell, report.unit)});
                fewSamples |= cell->fewSamples;
            }
        row.resize(table.header.size() - 2);
        for (const auto count : {summary.slow, summary.notMeasured})
            row.push_back({formatCount(count), count == 0 ? Mark::Plain : Mark::Bad});
    }
    addCapped(report, std::move(table), SIZE_MAX);
    if (fewSamples) report.blocks.emplace_back(block::Paragraph{fewSamplesLegend() + ".", Mark::Muted});
}

// Which nodes the misses gather on, since that is what gets replaced.
void addNodeMarks(Report& report, const std::vector<RequirementCheck>& checks) {
    std::map<std::string, std::pair<std::size_t, std::size_t>> tallies; // missed, of all
    for (const auto& check : checks)
        for (const auto& node : check.nodes) {
            tallies[node].first += check.met ? 0 : 1;
            ++tallies[node].second;
        }
    std::vector<std::pair<std::string, std::pair<std::size_t, std::size_t>>> nodes(tallies.begin(),
                                                                                   tallies.end());
    std::erase_if(nodes, [](const auto& node) { return node.second.first == 0; });
    if (tallies.size() <= 2 || nodes.empty()) return;
    std::ranges::stable_sort(nodes, std::greater(), [](const auto& node) { return node.second.first; });
    block::Table table{.header = {"Node", "Its checks that miss"}};
    for (const auto& [node, tally] : nodes)
        table.add({node, fmt::format("{} of {}", tally.first, tally.second)});
    addCapped(report, std::move(table), 16);
}

void addChecks(Report& report, const Run& run, std::vector<RequirementCheck> checks) {
    constexpr std::size_t mostChecksInFull = 30;
    if (checks.size() > mostChecksInFull) {
        block::Table totals{.header = {"Requirement", "Met", "Result"}};
        for (const auto& requirement : run.plan.settings[key::require]) {
            const auto all = std::ranges::count(checks, requirement, &RequirementCheck::requirement);
            const auto met = std::ranges::count_if(
                checks, [&](const auto& check) { return check.met && check.requirement == requirement; });
            totals.add({runPrefix(report, run) + requirement, fmt::format("{} of {}", met, all)});
            totals.rows.back().push_back(passOrFail(met == all));
        }
        addCapped(report, std::move(totals), SIZE_MAX);
    }
    addNodeMarks(report, checks);
    if (checks.size() > mostChecksInFull)
        std::erase_if(checks, [](const RequirementCheck& check) { return check.met; });
    std::ranges::stable_sort(checks, {}, &RequirementCheck::met);
    block::Table table{.header = {"Requirement", "Test", "Nodes", "Measured", "Result"}};
    for (const auto& check : checks) {
        table.add({runPrefix(report, run) + check.requirement,
                   std::string(trim(check.test + " " + describe(check.variant))),
                   describeEnds(check.test, check.nodes), check.measured});
        table.rows.back().push_back(passOrFail(check.met));
    }
    addCapped(report, std::move(table), 200);
}

} // namespace

void addVerdict(Report& report) {
    if (const auto& comparison = report.comparison) {
        block::Callout callout{markOf(*comparison), comparison->summary, {comparison->standing()}};
        callout.lines.insert(callout.lines.end(), comparison->notes.begin(), comparison->notes.end());
        report.blocks.emplace_back(std::move(callout));
    }
    for (const auto& run : report.runs) {
        auto callout = runVerdict(report, *run);
        const bool troubled = callout.mark == Mark::Warning || callout.mark == Mark::Bad;
        const bool worthSaying = report.runs.size() == 1 || troubled || !callout.lead.empty();
        if (worthSaying && callout.lead.size() + callout.lines.size() != 0)
            report.blocks.emplace_back(std::move(callout));
    }
    addRunList(report);
}

void addHeadlines(Report& report) {
    report.blocks.emplace_back(block::Heading{"Headline figures"});
    block::Table table{.header = {"", "Test", "Nodes", "Result", "Observed path", "Status"}};
    for (const auto& run : report.runs) addMatrixSummaries(report, *run);
    for (const auto& side : report.sides) {
        const bool matrix = side.series.size() > 6 && !matricesOf(*side.run).empty();
        for (const auto index : matrix ? std::vector<SeriesId>() : side.series) {
            const auto& series = side.seriesAt(index);
            const auto& step = series.step;
            auto test = step.test;
            if (const auto variant = describe(step.variant); !variant.empty() && variant != side.name)
                test += " · " + variant;
            if (step.purpose != Purpose::Measure) test += fmt::format(" ({})", nameOf(step.purpose));
            table.add({report.sides.size() == 1 ? "" : side.name, test, describeEnds(step),
                       series.points.empty() ? "not measured" : headlineText(*side.run, series, report.unit),
                       series.tool.empty() ? describeObserved(*side.run, series)
                                           : "not recorded by " + series.tool});
            table.rows.back().push_back(series.status == Status::Complete ? block::Cell()
                                                                          : statusCell(series.status));
        }
    }
    addCapped(report, std::move(table), 60);
    if (std::holds_alternative<block::Heading>(report.blocks.back())) report.blocks.pop_back();
}

void addRequirements(Report& report) {
    bool headed = false;
    for (const auto& run : report.runs) {
        auto checks = checkRequirements(*run);
        if (checks.empty()) continue;
        if (!std::exchange(headed, true)) report.blocks.emplace_back(block::Heading{"Pass or fail"});
        addChecks(report, *run, std::move(checks));
    }
}

} // namespace rdmascope
