#include "app/cli/runtext.h"

#include "app/cli/table.h"
#include "core/analysis/findings.h"
#include "core/analysis/matrix.h"
#include "core/analysis/path.h"
#include "core/analysis/requirements.h"
#include "core/model/text.h"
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

std::string seriesText(const Run& run, const Series& series, RateUnit unit) {
    const auto& step = series.step;
    std::vector<std::string> nodes, cpus;
    for (const auto& end : step.ends) {
        nodes.push_back(end.node);
        cpus.push_back(end.cpus.empty() ? "unbound" : describeCpus(end.cpus));
    }
    auto text =
        fmt::format("{}{} ({}{})\n", printableLine(seriesLabel(run, series)),
                    nodes.empty() ? "" : ", " + printableLine(join(nodes, nodes.size() == 2 ? " → " : ", ")),
                    series.definitionText(),
                    series.status == Status::Complete ? "" : fmt::format("; {}", nameOf(series.status)));
    const auto line = [&](std::string_view name, const std::string& value) {
        if (!value.empty()) text += fmt::format("  {:<10}{}\n", name, printableLine(value));
    };
    if (!series.points.empty()) line("result", headline(run, series, unit));
    if (!step.ends.empty() && !step.sizes.empty())
        line("asked", fmt::format("{} · CPU {}", describeAsked(series), join(cpus, " / ")));
    if (!series.facts.empty()) line("observed", describeObserved(run, series));
    line("tool", series.tool);
    line("as with", peerCommand(step));
    return text + pointsText(series, unit) + "\n";
}

std::string cellText(const Matrix& matrix, const MatrixCell& cell, RateUnit unit) {
    if (!cell.value) return "none";
    return (matrix.isLatency ? formatTime(Nanoseconds(*cell.value)) : formatRate({*cell.value}, unit)) +
           (cell.slow ? " !" : "");
}

std::string matrixText(const Matrix& matrix, RateUnit unit) {
    auto text = fmt::format("{}{}: {} pairs of {} nodes; ! marks a slow one\n\n", printableLine(matrix.test),
                            matrix.variant.empty() ? "" : " · " + describe(matrix.variant),
                            formatCount(matrix.cells.size()), matrix.nodes.size());
    if (matrix.nodes.size() <= widestGrid) {
        std::vector rows(matrix.nodes.size() + 1, TableRow(matrix.nodes.size() + 1));
        rows[0][0] = "from \\ to";
        for (std::size_t i = 0; i < matrix.nodes.size(); ++i)
            rows[0][i + 1] = rows[i + 1][0] = matrix.nodes[i];
        for (const auto& cell : matrix.cells) rows[cell.from + 1][cell.to + 1] = cellText(matrix, cell, unit);
        return text + formatTable(rows, 1) + "\n";
    }
    auto cells = matrix.cells;
    std::ranges::sort(cells, {}, [&](const MatrixCell& cell) {
        return std::pair(cell.value.has_value(), cell.value.value_or(0) * (matrix.isLatency ? -1 : 1));
    });
    std::vector<TableRow> rows{{"", "from", "to", matrix.isLatency ? "median" : "bandwidth"}};
    const auto add = [&](const std::string& rank, const MatrixCell& cell) {
        rows.push_back({rank, matrix.nodes[cell.from], matrix.nodes[cell.to], cellText(matrix, cell, unit)});
    };
    add("best", cells.back());
    add("middle", cells[cells.size() / 2]);
    for (std::size_t i = 0; i < std::min(worstPairsShown, cells.size()); ++i)
        add(i == 0 ? "worst" : "", cells[i]);
    return text + formatTable(rows, 3) + "\n";
}

std::string findingsText(const Run& run) {
    const auto diagnosis = diagnose(run);
    auto text = diagnosis.verdict.empty() ? "" : printableLine(diagnosis.verdict) + "\n\n";
    for (const auto& finding : diagnosis.findings) {
        text +=
            fmt::format("{}: {}: {}\n", nameOf(finding.severity), finding.id, printableLine(finding.message));
        for (const auto* detail : {&finding.evidence, &finding.remedy})
            if (!detail->empty()) text += fmt::format("    {}\n", printableLine(*detail));
        if (finding.rerun)
            text += fmt::format("    {}: {}\n", printableLine(finding.rerun->title),
                                printableLine(commandLine(finding.rerun->plan)));
    }
    const auto ids = [](const std::vector<CheckNote>& notes) {
        std::set<std::string> names;
        for (const auto& note : notes) names.insert(note.id);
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
    for (const auto& check : checks) {
        const auto* step = check.series ? &run.series[*check.series].step : nullptr;
        rows.push_back({check.met ? "pass" : "FAIL", check.requirement,
                        step ? fmt::format("{} {} → {} {}", step->test, step->from(), step->to(),
                                           describe(step->variant))
                             : "",
                        check.measured});
    }
    return summary + formatTable(rows, 4);
}

} // namespace

std::string runText(const Run& run, RateUnit unit, bool everySeries) {
    std::string text = run.annotation.name.empty() ? "" : printableLine(run.annotation.name) + "\n\n";
    std::vector<bool> summed(run.series.size());
    if (!everySeries && run.plan.settings.text("pairs") != "incast")
        for (const auto& matrix : matricesOf(run)) {
            text += matrixText(matrix, unit);
            for (const auto& cell : matrix.cells)
                summed[cell.series] = summed[cell.retest.value_or(cell.series)] = true;
        }
    for (std::size_t index = 0; index < run.series.size(); ++index)
        if (!summed[index]) text += seriesText(run, run.series[index], unit);
    return printable(text + findingsText(run) + requirementsText(run));
}

} // namespace rdmascope
