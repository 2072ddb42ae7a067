#include "core/import/open.h"

#include "core/base/text.h"
#include "core/import/reader.h"
#include "core/model/planfile.h"
#include "core/store/files.h"
#include "core/store/journal.h"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <fstream>

namespace rdmascope {
namespace {

bool hasAny(const Line& line, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return line.has(part); });
}

bool tellsOfInterruption(const Line& line) {
    return hasAny(line, {"^c",
                         "killing job",
                         "killed",
                         "cancelled",
                         "time limit",
                         "terminated",
                         "abort",
                         "on signal",
                         "segmentation fault",
                         "bus error",
                         "exited due to",
                         "exited with",
                         "timed out",
                         "time-out",
                         "completion with error",
                         "retry exceeded",
                         "retry count exceeded",
                         "ctrl-c",
                         "ctrl+c",
                         "bad termination",
                         "hangs",
                         "non-zero exit",
                         "forwarding signal"});
}

bool tellsOfError(const Line& line) {
    return hasAny(line, {"error", "fail", "couldn't", "could not", "unable", "cannot", "not found", "no such",
                         "denied", "refused", "not enough", "requires exactly"});
}

std::string quotation(const std::string& line) {
    return line.empty() ? "" : fmt::format(" The log says: \"{}\"", line.substr(0, 200));
}

// Only the log can tell a sweep that was cut short from one that was meant to be short.
void settle(PrintedTable& table) {
    auto& series = table.series;
    std::ranges::stable_sort(series.points, {}, &Point::bytes);
    for (const auto& point : series.points) series.step.sizes.push_back(point.bytes);
    if (series.points.empty()) {
        series.failure = Failure{
            .cause = fmt::format("{} printed a heading but no results.{}", series.tool,
                                 quotation(table.complaint.empty() ? table.interruption : table.complaint)),
            .nextStep = "Run the same test with rdmascope, which looks for the cause."};
    } else if (const auto& last = series.points.back();
               table.awaitsClosing || (series.points.size() > 1 && table.usualEnd > last.bytes &&
                                       (table.endPromised || !table.interruption.empty()))) {
        const bool sweep = series.points.size() > 1 && last.reported->sizeKnown;
        series.failure =
            Failure{.kind = sweep ? FailureKind::Stalled : FailureKind::System,
                    .cause = fmt::format("The table stops {}.{}",
                                         sweep ? "after " + formatBytes(last.bytes) : "before its end",
                                         quotation(table.interruption)),
                    .nextStep = "Run the same test with rdmascope, which narrows down a hang."};
    }
    if (series.points.empty())
        series.status = Status::Failed;
    else
        series.status = series.failure ? Status::Partial : Status::Complete;
}

void numberRepeats(std::vector<Series>& all) {
    std::map<std::string, int> total;
    std::map<std::string, int> seen;
    for (const auto& series : all) ++total[series.step.test];
    for (auto& series : all)
        if (total[series.step.test] > 1 && series.step.variant.empty())
            series.step.variant["name"] = fmt::format("table {}", ++seen[series.step.test]);
}

// What a text without tables holds instead.
struct Clues {
    std::string complaint;
    bool numbers = false;
    bool banner = false;

    void note(const Line& line) {
        if (complaint.empty() && (tellsOfError(line) || tellsOfInterruption(line))) complaint = line.text;
        numbers |= line.words.size() > 1 && wholeNumber(line.words[0]) && parseReal(line.words[1]);
        banner |=
            hasAny(line, {"# osu ", " bw test", " latency test", "mpi benchmarks", "waiting for client"});
    }
};

tl::unexpected<Failure> noResults(std::string_view text, const Clues& clues) {
    const auto refuse = [](const std::string& cause, const std::string& nextStep = {}) {
        return fail(FailureKind::Usage, cause, nextStep);
    };
    std::vector<std::string> tools;
    for (const auto& reader : readerTable()) tools.emplace_back(reader.tool);
    const auto known = fmt::format("rdmascope reads its own run files, and the output of {}.", join(tools));
    if (trim(text).empty()) return refuse("It is empty.");
    if (contains(text, std::string_view("\0", 1)))
        return refuse("It is not text.",
                      "If it is compressed or a spreadsheet, unpack it or save it as text.");
    if (decodePlan(text))
        return refuse("It is a plan, which holds no results.", "Run it with: rdmascope run --plan FILE");
    if (contains(text, "\"series\"") && contains(text, "\"findings\""))
        return refuse("It is a summary in JSON, not a run.", "Open the .rdmarun file that it was made from.");
    if (clues.numbers)
        return refuse("It has rows of numbers, but no header that says what they are.",
                      "Include the tool's own header lines. " + known);
    if (clues.banner)
        return refuse("The benchmark ended before it printed a table." + quotation(clues.complaint));
    return refuse("It holds no table of results." + quotation(clues.complaint), known);
}

Result<Run> readTables(std::string_view text) {
    std::vector<std::unique_ptr<Reader>> readers;
    for (const auto& spec : readerTable()) readers.push_back(spec.make());
    PrintedTables tables;
    Clues clues;
    Run run;
    auto lines = cleanLines(text);
    for (auto& entry : lines) {
        auto line = makeLine(entry.first, std::move(entry.second));
        line.unterminated = &entry == &lines.back() && !contains(whiteSpace, text.substr(text.size() - 1));
        for (const auto& reader : readers) reader->read(line, tables);
        if (tellsOfError(line) && run.log.size() < mostLogLines) run.log.push_back({.text = line.text});
        if (tables.all().empty()) {
            clues.note(line);
            continue;
        }
        auto& table = tables.all().back();
        if (table.interruption.empty() && tellsOfInterruption(line)) table.interruption = line.text;
        if (table.rows == 0 && table.complaint.empty() && tellsOfError(line)) table.complaint = line.text;
        if (table.rows > mostImportedRows)
            return fail(FailureKind::Usage, fmt::format("A table has more than the limit of {} rows.",
                                                        formatCount(mostImportedRows)));
    }
    if (tables.all().empty()) return noResults(text, clues);
    for (auto& table : tables.all()) {
        settle(table);
        run.series.push_back(std::move(table.series));
    }
    numberRepeats(run.series);
    run.status = outcomeOf(run);
    run.annotation.name = run.series.front().tool;
    return run;
}

constexpr std::size_t longestHeader = 1U << 20U;

bool startsAsRun(std::string_view text) {
    const auto firstLine = text.substr(0, std::min(text.find('\n'), longestHeader));
    return contains(firstLine, "\"rdmarun\"");
}

bool isRunFile(const std::filesystem::path& file) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
        return false; // a pipe is read once
    std::string start(longestHeader, '\0');
    std::ifstream input(file, std::ios::binary);
    input.getline(start.data(), std::ssize(start));
    const bool mayBeDamagedRun = input.gcount() > 0 && (start[0] == '{' || start[0] == '\0');
    return startsAsRun(start) || (file.extension() == ".rdmarun" && mayBeDamagedRun);
}

// Runs are read from files, so what came through a pipe is put into one in memory.
Result<Run> readPipedRun(const std::filesystem::path& pipe, const std::string& text) {
    const Descriptor memory(memfd_create("run", MFD_CLOEXEC));
    if (!memory || write(memory.get(), text.data(), text.size()) != std::ssize(text))
        return tl::unexpected(systemFailure("read " + pipe.string()));
    const auto copy = fmt::format("/proc/self/fd/{}", memory.get());
    auto run = readRun(copy);
    if (!run && run.error().cause.starts_with(copy)) run.error().cause.replace(0, copy.size(), pipe.string());
    return run;
}

} // namespace

Result<Run> importText(std::string_view text) {
    if (text.size() > largestImport.count)
        return fail(FailureKind::Usage,
                    fmt::format("It is larger than the limit of {}.", formatBytes(largestImport)));
    try {
        return readTables(text);
    } catch (const Error& error) {
        return tl::unexpected(error.failure());
    }
}

Result<Run> openRun(const std::filesystem::path& file) {
    if (isRunFile(file)) return readRun(file);
    const auto text = readFile(file, largestImport);
    if (!text) return tl::unexpected(text.error());
    if (startsAsRun(*text)) return readPipedRun(file, *text);
    auto run = importText(*text);
    if (!run) run.error().cause = fmt::format("{}: {}", file.string(), run.error().cause);
    if (run) run->annotation.name = file.filename().string();
    return run;
}

std::vector<std::shared_ptr<const Run>> openRuns(const std::vector<std::string>& files) {
    std::vector<std::shared_ptr<const Run>> runs;
    runs.reserve(files.size());
    for (const auto& file : files) runs.push_back(std::make_shared<const Run>(valueOrThrow(openRun(file))));
    return runs;
}

} // namespace rdmascope
