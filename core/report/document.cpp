#include "core/report/document.h"

#include "core/analysis/coverage.h"
#include "core/base/text.h"
#include "core/report/anonymize.h"
#include "core/report/results.h"
#include "core/report/sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

constexpr auto sectionTable = std::to_array<std::pair<Section, void (*)(Report&)>>({
    {Section::Findings, addFindings},
    {Section::Figures, addHeadlines},
    {Section::Marks, addRequirements},
    {Section::Charts, addCharts},
    {Section::Topology, addTopology},
    {Section::Tables, addDifferences},
    {Section::Tables, addTables},
    {Section::Definitions, addDefinitions},
    {Section::Commands, addCommands},
    {Section::Log, addLogs},
});

void anonymizeRuns(Report& report) {
    std::vector<Run> copies;
    copies.reserve(report.runs.size());
    for (const auto& run : report.runs) copies.push_back(*run);
    anonymize(copies, {&report.title, &report.sendersText});
    for (std::size_t index = 0; index < report.runs.size(); ++index)
        report.runs[index] = std::make_shared<const Run>(std::move(copies[index]));
}

std::string usualTitle(const Report& report) {
    bool latency = false;
    bool bandwidth = false;
    std::set<std::string> nodes;
    for (const auto& run : report.runs)
        for (const auto& series : run->series) {
            (series.step.isLatency() ? latency : bandwidth) = true;
            for (const auto& end : series.step.ends) nodes.insert(end.node);
        }
    for (const auto& run : report.runs)
        for (const auto& node : unreachedNodes(*run)) nodes.insert(node);
    const auto* what = latency ? "Latency" : "Bandwidth";
    if (latency == bandwidth) what = "Latency and bandwidth";
    if (nodes.empty()) return report.comparison ? fmt::format("{} compared", what) : what;
    if (nodes.size() != 2) return fmt::format("{} among {} nodes", what, nodes.size());
    return fmt::format("{} between {} and {}", what, *nodes.begin(), *nodes.rbegin());
}

} // namespace

Result<std::set<Section>> parseSections(std::string_view text) {
    std::set<Section> sections;
    for (const auto& name : split(lowerCase(text), ",; ")) {
        const auto names = namesOf(Section{});
        if (const auto section = enumNamed<Section>(name))
            sections.insert(*section);
        else if (name != "none")
            return fail(FailureKind::Usage, fmt::format("A report has no section \"{}\".", name),
                        fmt::format("Choose from {}, or none.", join({names.begin(), names.end()})));
    }
    return sections;
}

void block::Table::add(const std::vector<std::string>& texts) {
    auto& row = rows.emplace_back();
    for (const auto& text : texts) row.push_back({text});
}

void block::Table::dropColumn(std::size_t column) {
    const auto offset = static_cast<std::ptrdiff_t>(column);
    header.erase(header.begin() + offset);
    for (auto& row : rows) row.erase(row.begin() + offset);
    if (column < textColumns) --textColumns;
}

void block::Table::dropEmptyColumns() {
    for (auto column = header.size(); !rows.empty() && column-- != 0;)
        if (std::ranges::all_of(rows, [&](const auto& row) { return row.at(column).text.empty(); }))
            dropColumn(column);
}

std::string runLetter(const Report& report, const Run& run) {
    return report.runs.size() == 1 ? "" : std::ranges::find(report.sides, &run, &ComparedSide::run)->name;
}

std::string runPrefix(const Report& report, const Run& run) {
    return report.runs.size() == 1 ? "" : runLetter(report, run) + ": ";
}

std::string sidePrefix(const Report& report, const ComparedSide& side) {
    return report.sides.size() == 1 ? "" : side.name + ": ";
}

void addCapped(Report& report, block::Table table, std::size_t most) {
    if (table.rows.empty()) return;
    const auto leftOut = table.rows.size() - std::min(table.rows.size(), most);
    table.rows.resize(table.rows.size() - leftOut);
    table.dropEmptyColumns();
    report.blocks.emplace_back(std::move(table));
    if (leftOut != 0)
        report.blocks.emplace_back(
            block::Paragraph{fmt::format("And {} more, which the JSON export has.", formatCount(leftOut)),
                             block::Mark::Muted});
}

Readers readersOf(const Report& report, std::string_view ending) {
    const auto variesSecrets = [](const auto& run) { return mayHoldSecrets({.vary = run->plan.vary}); };
    return ending == ".prom" && std::ranges::none_of(report.runs, variesSecrets) ? Readers::AsUmaskSays
                                                                                 : report.readers;
}

Report makeReport(std::vector<std::shared_ptr<const Run>> runs, const ReportOptions& options) {
    Report report{
        .title = options.title, .sendersText = options.text, .unit = options.unit, .runs = std::move(runs)};
    if (options.anonymize) anonymizeRuns(report);
    for (const auto& run : report.runs) {
        const auto& diagnosis = report.diagnoses[run.get()] = diagnose(*run);
        report.summaries[run.get()] = summaryOf(*run, diagnosis, matricesOf(*run), checkRequirements(*run));
        if (!options.anonymize && mayHoldSecrets(run->plan)) report.readers = Readers::OwnerAlone;
    }
    report.sides = sidesOf(pointersTo(report.runs));
    // The tables of a job log are repeats, or different tests, and none of them is a baseline.
    constexpr std::size_t mostTablesCompared = 4;
    const auto& first = *report.runs.front();
    if (report.runs.size() == 1 && report.sides.front().imported() &&
        (report.sides.size() > mostTablesCompared || report.sides.size() != first.series.size()))
        report.sides = {sidesOf({&first, &first}).front()};
    if (report.sides.size() > 1) report.comparison = compare(report.sides, options.tolerance);
    if (report.title.empty()) report.title = usualTitle(report);
    report.byline = fmt::format("Report by rdmascope {}.{}", RDMASCOPE_VERSION,
                                options.anonymize ? " It is anonymized: names, addresses, commands and paths "
                                                    "are replaced, and notes and logs are left out."
                                                  : "");
    addAnswer(report);
    for (const auto& [section, add] : sectionTable)
        if (!options.sections || options.sections->contains(section)) add(report);
    return report;
}

std::optional<std::string> textOf(const Report& report, std::string_view ending) {
    const auto runs = pointersTo(report.runs);
    std::vector<std::string> names;
    names.reserve(runs.size());
    for (const auto* run : runs) names.push_back(runPrefix(report, *run) + runTitle(*run));
    const auto format = lowerCase(ending);
    if (format == ".md" || format == ".markdown") return markdownOf(report);
    if (format == ".prom") return prometheusOf(report);
    if (format == ".xml") return junitOf(report);
    if (format == ".csv") return runs.size() == 1 ? resultsCsv(*runs.front()) : resultsCsv(runs, names);
    if (format == ".json") return runs.size() == 1 ? resultsJson(*runs.front()) : resultsJson(runs);
    return std::nullopt;
}

} // namespace rdmascope
