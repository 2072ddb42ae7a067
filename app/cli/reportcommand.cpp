#include "app/cli/reportcommand.h"

#include "app/cli/comparing.h"
#include "app/cli/runfiles.h"
#include "core/base/text.h"
#include "core/import/open.h"
#include "core/report/document.h"
#include "core/store/files.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

struct ReportArguments {
    std::vector<std::string> files;
    std::filesystem::path output;
    std::string chart;
    std::optional<std::string> sections;
    std::string tolerance;
    bool withBaseline = false;
    ReportOptions options;
    bool bytes = false;
};

[[noreturn]] void haveWindowDraw(const ReportArguments& arguments) {
    std::vector<std::string> words{"--report", "--output=" + arguments.output.string()};
    if (!arguments.options.title.empty()) words.push_back("--title=" + arguments.options.title);
    if (!arguments.options.text.empty()) words.push_back("--text=" + arguments.options.text);
    if (arguments.sections) words.push_back("--sections=none," + *arguments.sections);
    if (!arguments.tolerance.empty()) words.push_back("--tolerance=" + arguments.tolerance);
    if (!arguments.chart.empty()) words.push_back("--chart=" + arguments.chart);
    if (arguments.options.anonymize) words.emplace_back("--anonymize");
    if (arguments.bytes) words.emplace_back("--bytes");
    words.emplace_back("--");
    words.insert(words.end(), arguments.files.begin(), arguments.files.end());
    setenv("QT_LOGGING_RULES", "default.warning=false",
           0); // Qt misses a desktop, which it does not need here
    execWindow(words);
    throw Error(FailureKind::Unavailable, "Charts are drawn by rdmascope-gui, which is not installed here.",
                "Write .md, .csv or .json, or take the run file to a workstation.");
}

Exit runReport(ReportArguments arguments) {
    const auto ending = lowerCase(arguments.output.extension().string());
    const auto isOneOf = [&](std::string_view endings) {
        return std::ranges::count(split(endings, ", "), ending) != 0;
    };
    if (!isOneOf(reportEndings) && !isOneOf(".htm .markdown"))
        throw Error(FailureKind::Usage,
                    fmt::format("The name {} does not tell a format.", arguments.output.string()),
                    fmt::format("End it in {}.", reportEndings));
    if (!arguments.chart.empty() && !isOneOf(".svg .png"))
        throw Error(FailureKind::Usage, "--chart is for .svg and .png.");
    if (arguments.sections) arguments.options.sections = valueOrThrow(parseSections(*arguments.sections));
    if (!arguments.tolerance.empty())
        arguments.options.tolerance = valueOrThrow(parseTolerance(arguments.tolerance));
    arguments.files = filesNamed(arguments.files);
    if (arguments.withBaseline)
        arguments.files.insert(arguments.files.begin(),
                               baselineFileFor(valueOrThrow(openRun(arguments.files.front()))));
    for (const auto& file : arguments.files)
        if (std::error_code ignored; std::filesystem::equivalent(file, arguments.output, ignored))
            throw Error(FailureKind::Usage,
                        fmt::format("The report would replace {}, which it is made from.", file),
                        "Choose another name.");
    if (isOneOf(".html .htm .pdf .svg .png")) haveWindowDraw(arguments);
    if (arguments.bytes) arguments.options.unit = RateUnit::Bytes;
    const auto report = makeReport(openRuns(arguments.files), arguments.options);
    valueOrThrow(writeFile(arguments.output, textOf(report, ending).value_or(""), readersOf(report, ending)));
    return Exit::Done;
}

} // namespace

std::function<Exit()> reportCommand(CLI::App& app) {
    const auto arguments = std::make_shared<ReportArguments>();
    const auto sections = namesOf(Section{});
    const auto charts = namesOf(block::Figure::Kind{});
    app.add_option("FILE", arguments->files, "Runs, other tools' output, or last; the first is the baseline")
        ->required();
    app.add_option("-o,--output", arguments->output, fmt::format("A {} file", reportEndings))
        ->type_name("FILE")
        ->required();
    addComparingOptions(app, arguments->withBaseline, arguments->tolerance);
    app.add_option("--text", arguments->options.text, "Your own words, to follow the answer on page 1");
    app.add_option("--sections", arguments->sections,
                   fmt::format("What follows page 1: none, or some of {}. Default: all",
                               join({sections.begin(), sections.end()})))
        ->type_name("A,B");
    app.add_flag("--anonymize", arguments->options.anonymize,
                 "Keep only figures, models, versions and tuning; replace or drop all else");
    app.add_option("--title", arguments->options.title, "The report's title");
    app.add_flag("--bytes", arguments->bytes, "Give bandwidth in GB/s, not Gb/s");
    app.add_option(
           "--chart", arguments->chart,
           fmt::format("The one kind of chart for .svg or .png: {}. Default: curves, ratios and matrices",
                       join({charts.begin(), charts.end()})))
        ->type_name("KIND")
        ->check(CLI::IsMember(std::vector<std::string>(charts.begin(), charts.end())));
    return [arguments] { return runReport(*arguments); };
}

} // namespace rdmascope
