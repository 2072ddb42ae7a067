// rdmascope trend.
#include "app/cli/commands.h"

#include "app/cli/runfiles.h"
#include "app/cli/table.h"
#include "app/cli/wrapping.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/history/trend.h"
#include "core/model/json.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>

namespace rdmascope {
namespace {

struct TrendOptions {
    std::vector<std::string> files;
    std::string test;
    std::string size;
    bool json = false;
    bool bytes = false;
};

std::vector<std::filesystem::path> trendFilesOf(const std::vector<std::string>& names) {
    const auto files = filesNamed(names.empty() ? std::vector<std::string>{"last"} : names);
    return {files.begin(), files.end()};
}

// Leaves only the lines that the options choose.
Trend chosenPartOf(Trend trend, const TrendOptions& options) {
    const auto known = parseTest(options.test);
    const auto test =
        known ? std::string((*known)->name) : options.test; // another tool's may be none of ours
    const auto size = parseBytes(options.size);
    if (!options.size.empty() && !size)
        throw Error(FailureKind::Usage, fmt::format("--size: \"{}\" is not a size.", options.size));
    Trend chosen{.runs = std::move(trend.runs)};
    std::map<std::size_t, std::size_t> places;
    for (std::size_t index = 0; index < trend.lines.size(); ++index) {
        auto& line = trend.lines[index];
        if ((!test.empty() && line.test != test) || (size && line.bytes != *size)) continue;
        line.leads |= size.has_value();
        places[index] = chosen.lines.size();
        chosen.lines.push_back(std::move(line));
    }
    for (auto change : trend.changes) {
        if (!places.contains(change.line)) continue;
        change.line = places.at(change.line);
        chosen.changes.push_back(change);
    }
    if (chosen.lines.empty() && (size || !test.empty()))
        throw Error(FailureKind::Usage, "None of these runs has a figure of that test and size.");
    return chosen;
}

Json lineJson(const TrendLine& line) {
    Json json{
        {"test", line.test}, {"bytes", line.bytes.count}, {"unit", line.isLatency ? "ns" : "bytes_per_s"}};
    putField(json, "variant", line.variant);
    if (line.underLoad) json["under_load"] = true;
    return json;
}

std::string trendJson(const Trend& trend) {
    Json json{{"headline", trend.headline(RateUnit::Bits)},
              {"runs", Json::array()},
              {"figures", Json::array()},
              {"changes", Json::array()}};
    for (const auto& run : trend.runs)
        json["runs"].push_back(
            {{"file", run.file.string()}, {"started_at", run.startedAt}, {"status", run.status}});
    for (const auto& line : trend.lines) {
        auto& values = json["figures"].emplace_back(lineJson(line))["values"];
        for (const auto value : line.values) values.push_back(value ? Json(*value) : Json());
    }
    for (const auto& change : trend.changes) {
        const auto& run = trend.runs[change.run];
        json["changes"]
            .emplace_back(lineJson(trend.lines[change.line]))
            .update({{"run", run.file.string()},
                     {"started_at", run.startedAt},
                     {"ratio", change.ratio()},
                     {"before", change.before},
                     {"after", change.after},
                     {"differences", run.differences}});
    }
    return toText(json, 2) + '\n';
}

// A row for each run, with a bar as long as its figure.
std::string chartText(const Trend& trend, std::size_t lineIndex, RateUnit unit) {
    constexpr std::size_t mostRows = 60;
    constexpr double longestBar = 30;
    const auto& line = trend.lines[lineIndex];
    const double largest = *std::ranges::max(line.values);
    const auto first = trend.runs.size() - std::min(trend.runs.size(), mostRows);
    std::vector<TableRow> rows{{"started (UTC)", "figure", "", ""}};
    for (auto run = first; run < trend.runs.size(); ++run) {
        const auto value = line.values[run];
        std::string bar;
        for (int cell = 0; value && cell < std::lround(*value / largest * longestBar); ++cell) bar += "█";
        const auto change = std::ranges::find_if(
            trend.changes, [&](const TrendChange& one) { return one.line == lineIndex && one.run == run; });
        rows.push_back(
            {formatDate(trend.runs[run].startedAt),
             value ? line.format(*value, unit) + (line.fewSamples[run] ? " *" : "") : "none", bar,
             change == trend.changes.end() ? "" : fmt::format("← {}×", formatRatio(change->ratio()))});
    }
    auto heading = fmt::format("{} at {}", line.heading(), formatBytes(line.bytes));
    if (first != 0)
        heading += fmt::format(", in the last {} of {} runs", mostRows, formatCount(trend.runs.size()));
    return wrapped(heading) + formatTable(rows, 4);
}

std::string trendText(const Trend& trend, RateUnit unit) {
    constexpr std::size_t mostCharts = 4;
    std::string text = trend.changes.empty() ? wrapped(trend.headline(unit)) : "";
    for (const auto& change : trend.mainChanges()) text += wrapped(trend.describe(change, unit), "", 4);
    auto lines = trend.mainLines();
    lines.resize(std::min(lines.size(), mostCharts));
    for (const auto line : lines) text += "\n" + chartText(trend, line, unit);
    return text;
}

} // namespace

std::function<Exit()> trendCommand(CLI::App& app) {
    const auto options = std::make_shared<TrendOptions>();
    app.add_option(
        "FILE", options->files,
        "The runs to follow. One run stands for all runs of its plan in the library. Default: last");
    app.add_option("--test", options->test, "Only this test")->type_name("NAME");
    app.add_option("--size", options->size, "Only this message size")->type_name("SIZE");
    app.add_flag("--json", options->json, "Print JSON");
    app.add_flag("--bytes", options->bytes, "Print bandwidth in GB/s, not Gb/s");
    app.footer("Examples:\n  rdmascope trend\n  rdmascope trend nightly/*.rdmarun --test tcp.lat --size 4K");
    return [options] {
        const auto trend = chosenPartOf(valueOrThrow(readTrend(trendFilesOf(options->files))), *options);
        fmt::print("{}", options->json ? trendJson(trend)
                                       : trendText(trend, options->bytes ? RateUnit::Bytes : RateUnit::Bits));
        return Exit::Done;
    };
}

} // namespace rdmascope
