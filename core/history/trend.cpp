#include "core/history/trend.h"

#include "core/analysis/figures.h"
#include "core/analysis/requirements.h"
#include "core/base/text.h"
#include "core/compare/largestchange.h"
#include "core/history/baseline.h"
#include "core/history/steps.h"
#include "core/import/open.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

namespace rdmascope {
namespace {

struct LineKey {
    bool isBandwidth = false;
    std::string test;
    VariantLabel variant;
    bool underLoad = false;
    Bytes bytes;

    auto operator<=>(const LineKey&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

struct FiguresOfPairs {
    std::vector<double> values;
    bool leads = false;
    bool fewSamples = false;
};

struct RunFigures {
    TrendRun run;
    std::map<LineKey, FiguresOfPairs> figures;
};

std::string dateOfFile(const std::filesystem::path& file) {
    std::error_code ignored;
    const auto written = std::chrono::file_clock::to_sys(std::filesystem::last_write_time(file, ignored));
    return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(written)));
}

RunFigures figuresIn(const Run& run, const std::filesystem::path& file) {
    RunFigures read{
        {file, run.startedAt.empty() ? dateOfFile(file) : run.startedAt, run.annotation.name, run.status}};
    for (const auto index : seriesToJudge(run)) {
        const auto& series = run.series[index];
        const auto& step = series.step;
        for (const auto& point : series.points) {
            const double value = step.isLatency() ? typicalLatency(point).value_or(Nanoseconds{}).count()
                                                  : point.rate().value_or(Rate{}).bytesPerSecond;
            if (!(value > 0)) continue;
            auto& figures = read.figures[{!step.isLatency(), step.test, step.variant,
                                          step.purpose == Purpose::UnderLoad, point.bytes}];
            figures.values.push_back(value);
            figures.leads |= point.bytes == judgedSize(series);
            figures.fewSamples |= point.hasFewSamples();
        }
    }
    for (auto& [key, figures] : read.figures) figures.values = {medianOf(std::move(figures.values))};
    return read;
}

std::vector<TrendLine> linesOf(const std::vector<RunFigures>& runs) {
    std::map<LineKey, TrendLine> byKey;
    for (std::size_t index = 0; index < runs.size(); ++index)
        for (const auto& [key, figures] : runs[index].figures) {
            auto& line = byKey
                             .try_emplace(key, TrendLine{key.test, key.variant, key.underLoad, key.bytes,
                                                         !key.isBandwidth})
                             .first->second;
            line.values.resize(runs.size());
            line.fewSamples.resize(runs.size());
            line.values[index] = figures.values.front();
            line.fewSamples[index] = figures.fewSamples;
            line.leads |= figures.leads;
        }
    std::vector<TrendLine> lines;
    lines.reserve(byKey.size());
    for (auto& [key, line] : byKey) lines.push_back(std::move(line));
    return lines;
}

// A run that lacks the figure is passed over.
void addChanges(Trend& trend, std::size_t lineIndex) {
    const auto& line = trend.lines[lineIndex];
    std::vector<double> figures;
    std::vector<std::size_t> runs;
    for (std::size_t run = 0; run < line.values.size(); ++run) {
        if (!line.values[run]) continue;
        figures.push_back(*line.values[run]);
        runs.push_back(run);
    }
    for (const auto& step : findSteps(figures, line.isLatency))
        trend.changes.push_back({lineIndex, runs[step.first], step.before, step.after});
}

Result<void> addDifferences(Trend& trend) {
    std::set<std::size_t> done;
    for (const auto& change : trend.changes) {
        if (!done.insert(change.run).second) continue;
        auto earlier = change.run - 1;
        while (!trend.lines[change.line].values[earlier]) --earlier;
        const auto before = openRun(trend.runs[earlier].file), after = openRun(trend.runs[change.run].file);
        if (!before || !after) return tl::unexpected(before ? after.error() : before.error());
        trend.runs[change.run].differences = suspectsOf(differencesOf(sidesOf({&*before, &*after})), 1);
    }
    return {};
}

// A large change in the latest run, which is too new to be a step.
std::string sentenceOnLatest(const Trend& trend) {
    for (const auto index : trend.mainLines()) {
        const auto& line = trend.lines[index];
        std::vector<double> earlier;
        for (const auto& value : std::span(line.values).first(line.values.size() - 1))
            if (value) earlier.push_back(*value);
        if (earlier.empty() || !line.values.back()) continue;
        const double ratio = *line.values.back() / medianOf(earlier);
        if (std::max(ratio, 1 / ratio) >= largeStep)
            return fmt::format("The latest run is {} than the earlier ones in {} at {}. ",
                               describeChange(ratio, line.isLatency), line.heading(),
                               formatBytes(line.bytes));
    }
    return "";
}

// The files of the library's runs of that run's plan, with its own, the oldest first.
std::vector<std::filesystem::path> historyOf(const StoredRun& run, const std::vector<StoredRun>& library) {
    const auto identity = identityOf(run.plan);
    std::vector<const StoredRun*> runs;
    for (const auto& other : library) {
        const bool isOfPlan = other.isOurs && other.nodes == run.nodes && identityOf(other.plan) == identity;
        const auto isTheSameRun = [&](const StoredRun* listed) { return isCopyOf(*listed, other); };
        if (isOfPlan && hasEnded(other.status) && std::ranges::none_of(runs, isTheSameRun))
            runs.push_back(&other);
    }
    runs.resize(std::min(runs.size(), mostRunsInATrend - 1));
    std::ranges::reverse(runs);
    if (std::ranges::none_of(runs, [&](const StoredRun* listed) { return isCopyOf(*listed, run); }))
        runs.push_back(&run);

    std::vector<std::filesystem::path> files;
    files.reserve(runs.size());
    for (const auto* listed : runs) files.push_back(listed->file);
    return files;
}

} // namespace

std::string TrendLine::heading() const {
    return test + (underLoad ? " under load" : "") + (variant.empty() ? "" : " · " + describe(variant));
}

std::string TrendLine::format(double value, RateUnit unit) const {
    return isLatency ? formatTime(Nanoseconds(value)) : formatRate({value}, unit);
}

std::vector<TrendChange> Trend::mainChanges() const {
    std::vector<TrendChange> main;
    std::set<std::pair<std::size_t, std::string>> told;
    for (const auto& change : changes)
        if (told.emplace(change.run, lines[change.line].heading()).second) main.push_back(change);
    return main;
}

std::vector<std::size_t> Trend::mainLines() const {
    std::vector<std::size_t> main;
    std::set<std::string> shown;
    for (const auto& change : changes)
        if (shown.insert(lines[change.line].heading()).second) main.push_back(change.line);
    std::vector<std::size_t> leading;
    for (std::size_t index = 0; index < lines.size(); ++index)
        if (lines[index].leads) leading.push_back(index);
    // Runs of different sizes lead with different ones.
    std::ranges::stable_sort(leading, {}, [&](std::size_t index) {
        return std::ranges::count(lines[index].values, std::optional<double>());
    });
    for (const auto index : leading)
        if (shown.insert(lines[index].heading()).second) main.push_back(index);
    return main;
}

std::string Trend::describe(const TrendChange& change, RateUnit unit) const {
    constexpr std::size_t mostDifferences = 3;
    const auto& line = lines[change.line];
    const auto& run = runs[change.run];
    const auto cause = run.differences.empty()
                           ? "Nothing that was recorded differs there."
                           : "What differs there: " + listInWords(run.differences, mostDifferences) + ".";
    return fmt::format("{} at {} became {} on {} UTC, from {} to {}. {}", line.heading(),
                       formatBytes(line.bytes), describeChange(change.ratio(), line.isLatency),
                       formatDate(run.startedAt), line.format(change.before, unit),
                       line.format(change.after, unit), cause);
}

std::string Trend::headline(RateUnit unit) const {
    if (!changes.empty()) return describe(changes.front(), unit);
    if (runs.size() < fewestRunsForAStep)
        return sentenceOnLatest(*this) +
               fmt::format("There {} only {} so far, and it takes {} to show a step.",
                           runs.size() == 1 ? "is" : "are",
                           runs.size() == 1 ? "one run" : fmt::format("{} runs", runs.size()),
                           fewestRunsForAStep);
    return sentenceOnLatest(*this) +
           fmt::format("No step in {} runs, from {} to {}.", formatCount(runs.size()),
                       runs.front().startedAt.substr(0, 10), runs.back().startedAt.substr(0, 10));
}

Result<Trend> readTrend(const std::vector<std::filesystem::path>& files) {
    if (files.size() > mostRunsInATrend)
        return fail(FailureKind::Usage,
                    fmt::format("{} files are more than the limit of {}.", formatCount(files.size()),
                                formatCount(mostRunsInATrend)));
    std::vector<RunFigures> runs;
    const auto first = summarizeRun(files.at(0));
    for (const auto& file : first&& files.size() == 1 ? historyOf(*first, listLibrary()) : files) {
        const auto run = openRun(file);
        const bool wasNamed = std::ranges::count(files, file) != 0;
        if (run) runs.push_back(figuresIn(*run, file));
        if (!run && wasNamed) return tl::unexpected(run.error());
    }
    std::ranges::stable_sort(runs, {}, [](const RunFigures& read) { return read.run.startedAt; });

    Trend trend{.lines = linesOf(runs)};
    for (auto& read : runs) trend.runs.push_back(std::move(read.run));
    for (std::size_t line = 0; line < trend.lines.size(); ++line) addChanges(trend, line);
    std::ranges::stable_sort(trend.changes, std::greater(), [](const TrendChange& change) {
        return std::pair(change.run, std::abs(std::log(change.ratio())));
    });
    return addDifferences(trend).map([&] { return std::move(trend); });
}

} // namespace rdmascope
