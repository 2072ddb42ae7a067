#include "app/cli/runtext.h"

#include "app/cli/comparing.h"
#include "app/cli/table.h"
#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/findings.h"
#include "core/analysis/matrix.h"
#include "core/analysis/path.h"
#include "core/analysis/requirements.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/report/comparisontables.h"
#include "core/report/pointrows.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

constexpr std::size_t widestGrid = 12;
constexpr std::size_t worstPairsShown = 10;
constexpr std::size_t mostChecksShown = 40;

std::string pointsText(const Series& series, RateUnit unit) {
    auto rows = pointRows(series, unit);
    for (auto& heading : rows.front()) heading = lowerCase(heading);
    return series.points.empty() ? "" : "\n" + formatTable(rows);
}

std::string earlierAttemptsText(const Series& series, RateUnit unit) {
    std::string text;
    for (std::size_t number = 1; const auto& attempt : series.earlierAttempts) {
        text += fmt::format("\n  earlier attempt {} ({}), which is not part of the result\n", number++,
                            nameOf(attempt.status));
        for (const auto& failure : attempt.interruptions)
            text += "  went on   after " + describeCause(failure) + "\n";
        if (attempt.failure) text += "  ended     " + describeCause(*attempt.failure) + "\n";
        text += pointsText(attempt, unit);
    }
    return text;
}

std::string seriesText(const Run& run, const Series& series, RateUnit unit) {
    const auto& step = series.step;
    std::vector<std::string> nodes, cpus;
    for (const auto& end : step.ends) {
        nodes.push_back(end.node);
        cpus.push_back(end.cpus.empty() ? "unbound" : describeCpus(end.cpus));
    }
    const auto ends = nodes.size() == 2 ? describeEnds(step) : join(nodes);
    auto text =
        fmt::format("{}{} ({}{})\n", printableLine(seriesLabel(run, series)),
                    ends.empty() ? "" : ", " + printableLine(ends),
                    isUnidentified(series) ? "definition not known" : series.definitionText(),
                    series.status == Status::Complete ? "" : fmt::format("; {}", nameOf(series.status)));
    const auto line = [&](std::string_view name, const std::string& value) {
        if (!value.empty()) text += fmt::format("  {:<10}{}\n", name, printableLine(value));
    };
    if (!series.points.empty()) line("result", headlineText(run, series, unit));
    if (!step.ends.empty() && !step.sizes.empty())
        line("asked", fmt::format("{} · CPU {}", describeAsked(series), join(cpus, " / ")));
    if (!series.facts.empty()) line("observed", describeObserved(run, series));
    for (const auto& roce : describeRoce(run, series)) line("RoCE", roce);
    line("tool", series.tool);
    line("as with", referenceCommand(step));
    for (const auto& failure : series.interruptions) line("went on", "after " + describeCause(failure));
    return text + pointsText(series, unit) + earlierAttemptsText(series, unit) + "\n";
}

std::string cellText(const Matrix& matrix, const MatrixCell& cell, RateUnit unit) {
    return formatCell(matrix, cell, unit) + (cell.slow ? " !" : "");
}

std::string gridText(const Matrix& matrix, RateUnit unit) {
    std::vector rows(matrix.nodes.size() + 1, TableRow(matrix.nodes.size() + 1));
    rows[0][0] = "from \\ to";
    for (std::size_t i = 0; i < matrix.nodes.size(); ++i) rows[0][i + 1] = rows[i + 1][0] = matrix.nodes[i];
    for (const auto& cell : matrix.cells) rows[cell.from + 1][cell.to + 1] = cellText(matrix, cell, unit);
    for (const auto& [from, to] : matrix.missing) rows[from + 1][to + 1] = formatCell(matrix, {}, unit);
    return formatTable(rows, 1) + "\n";
}

std::string rankingText(const Matrix& matrix, const MatrixSummary& summary, RateUnit unit) {
    const auto& measured = summary.measured;
    if (measured.empty()) return "";
    std::vector<TableRow> rows{{"", "from", "to", matrix.isLatency ? "median" : "bandwidth"}};
    const auto add = [&](const std::string& rank, const MatrixCell& cell) {
        rows.push_back({rank, matrix.nodes[cell.from], matrix.nodes[cell.to], cellText(matrix, cell, unit)});
    };
    add("best", summary.best());
    add("middle", summary.middle());
    for (std::size_t i = 0; i < std::min(worstPairsShown, measured.size()); ++i)
        add(i == 0 ? "worst" : "", *measured[measured.size() - 1 - i]);
    return formatTable(rows, 3) + "\n";
}

std::string matrixText(const Matrix& matrix, RateUnit unit) {
    const auto summary = summaryOf(matrix);
    auto text = fmt::format("{}{}: {} pairs of {} nodes", printableLine(matrix.test),
                            matrix.variant.empty() ? "" : " · " + describe(matrix.variant),
                            formatCount(matrix.pairCount()), matrix.nodes.size());
    if (summary.notMeasured != 0) text += fmt::format(", {} not measured", formatCount(summary.notMeasured));
    text += "; ! marks a slow one";
    if (summary.fewSamples != 0) text += "; " + fewSamplesLegend();
    text += "\n\n";
    return text +
           (matrix.nodes.size() <= widestGrid ? gridText(matrix, unit) : rankingText(matrix, summary, unit));
}

// Nothing unless the run has both our figures and perftest's or OSU's.
std::optional<Comparison> crosscheckOf(const Run& run) {
    auto sides = sidesOf({&run});
    const auto runsReference = [&](const ComparedSide& side) {
        return side.seriesAt(side.series.front()).step.runsReference();
    };
    if (sides.size() != 2 || runsReference(sides[0]) == runsReference(sides[1])) return std::nullopt;
    return compare(std::move(sides));
}

std::string crosscheckText(const Comparison& comparison, RateUnit unit) {
    const auto rows = rowsOf(ratioList(comparison, unit));
    auto text = rows.size() > 1 ? formatTable(rows, 2) + "\n" : "";
    text +=
        fmt::format("The ratio is {} over {}: below 1 is better for latency, and above 1 for bandwidth.\n",
                    comparison.sides[1].name, comparison.sides[0].name);
    for (const auto& note : comparison.notes) text += printableLine(note) + "\n";
    if (!comparison.empty()) text += printableLine(comparison.standing()) + "\n";
    const auto isOfMpi = [&](const Pairing& pairing) {
        return comparison.seriesOf(pairing).step.isOf(TransportId::Mpi);
    };
    if (std::ranges::none_of(comparison.pairings, isOfMpi))
        text += "No MPI test took part. Those need OSU on every node's PATH, which --setup can extend.\n";
    return text + "\n";
}

std::string findingsText(const Run& run, RateUnit unit) {
    const auto diagnosis = diagnose(run);
    auto text = diagnosis.summary ? printableLine(describe(*diagnosis.summary, unit)) + "\n\n" : "";
    for (const auto& finding : diagnosis.findings) {
        text += fmt::format("{}: {}: {}\n", nameOf(finding.severity), nameOf(finding.id),
                            printableLine(finding.message));
        for (const auto* detail : {&finding.evidence, &finding.remedy})
            if (!detail->empty()) text += fmt::format("    {}\n", printableLine(*detail));
        if (finding.rerun)
            text += fmt::format("    {}: {}\n", printableLine(finding.rerun->title),
                                printableLine(commandLine(finding.rerun->plan)));
    }
    const auto ids = [](const std::vector<CheckNote>& notes) {
        std::set<std::string> names;
        for (const auto& note : notes) names.emplace(nameOf(note.id));
        return join({names.begin(), names.end()});
    };
    if (!diagnosis.passed.empty()) text += fmt::format("passed: {}\n", ids(diagnosis.passed));
    if (!diagnosis.unchecked.empty())
        text += fmt::format("could not be checked: {}\n", ids(diagnosis.unchecked));
    return text;
}

std::string requirementsText(const Run& run) {
    auto checks = checkRequirements(run);
    if (checks.empty()) return "";
    const auto summary = fmt::format("\n{} of {} requirements are met.\n",
                                     std::ranges::count_if(checks, &RequirementCheck::met), checks.size());
    std::ranges::stable_sort(checks, {}, &RequirementCheck::met);
    checks.resize(std::min(checks.size(), mostChecksShown));
    std::vector<TableRow> rows{{"", "mark", "series", "measured"}};
    for (const auto& check : checks)
        rows.push_back(
            {check.met ? "pass" : "FAIL", check.requirement, describeSubject(check), check.measured});
    return summary + formatTable(rows, 4);
}

} // namespace

std::string runText(const Run& run, RateUnit unit, bool everySeries) {
    std::string text = run.annotation.name.empty() ? "" : printableLine(run.annotation.name) + "\n\n";
    std::vector<bool> summed(run.series.size());
    if (const auto crosscheck = everySeries ? std::nullopt : crosscheckOf(run)) {
        text += crosscheckText(*crosscheck, unit);
        summed.flip();
    } else if (!everySeries && !run.plan.isIncast()) {
        for (const auto& matrix : matricesOf(run)) {
            text += matrixText(matrix, unit);
            for (const auto& cell : matrix.cells)
                summed[cell.series] = summed[cell.retest.value_or(cell.series)] = true;
        }
    }
    for (const auto index : run.seriesIds())
        if (!summed[index]) text += seriesText(run, run.series[index], unit);
    return printable(text + findingsText(run, unit) + requirementsText(run));
}

} // namespace rdmascope
