#include "core/store/library.h"

#include "core/base/text.h"
#include "core/store/journal.h"
#include "core/store/sha256.h"
#include "core/transport/transport.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <fstream>

namespace rdmascope {
namespace {

constexpr std::streamoff headBytes = 1 << 20;
constexpr std::streamoff firstTailBytes = 4096;
constexpr std::size_t longestNotes = 1U << 20U;

// Parsing is what takes the time, so a line's type is read from its text. Quotes within strings are escaped.
template <class Type>
bool isLineOf(std::string_view line) {
    static const auto mark = fmt::format(R"("type":"{}")", Type::tag);
    constexpr std::size_t margin = 48; // keys are sorted, and no event has much on both sides of its type
    return contains(line.substr(0, margin), mark) ||
           contains(line.substr(line.size() - std::min(line.size(), margin)), mark);
}

template <class Type>
std::optional<Type> decodedAs(std::string_view line) {
    auto event = decodeEvent(line);
    if (!event || !std::holds_alternative<Type>(*event)) return std::nullopt;
    return std::get<Type>(std::move(*event));
}

void noteTest(StoredRun& run, std::string_view test) {
    if (std::ranges::count(run.tests, test) == 0) run.tests.emplace_back(test);
}

// Up to the first measurement, by when the name is given and the tests are planned.
void readHead(std::istream& input, StoredRun& run) {
    constexpr std::string_view testKey = R"("test":")";
    std::streamoff read = 0;
    for (std::string line; read < headBytes && std::getline(input, line) && !isLineOf<Visited>(line);) {
        read += std::ssize(line);
        if (isLineOf<Annotated>(line)) {
            if (auto event = decodedAs<Annotated>(line)) run.annotation = std::move(event->annotation);
        } else if (isLineOf<SeriesPlanned>(line) && contains(line, testKey)) {
            const auto from = line.find(testKey) + testKey.size();
            for (const auto& test : split(line.substr(from, line.find('"', from) - from), ","))
                noteTest(run, test);
        }
    }
}

// The annotations that close the file, after the one event that comes before them.
std::vector<std::string> closingLines(std::istream& input) {
    input.clear();
    const std::streamoff size = input.seekg(0, std::ios::end).tellg();
    for (auto length = std::min(size, firstTailBytes);; length = std::min(size, length * 8)) {
        std::string tail(static_cast<std::size_t>(length), '\0');
        input.seekg(size - length).read(tail.data(), length);
        auto lines = split(tail, "\n");
        const auto other = std::find_if_not(lines.rbegin(), lines.rend(), isLineOf<Annotated>);
        const auto before = lines.rend() - other - 1;
        if (before < 1 && length < size && input) continue; // the first line is cut
        lines.erase(lines.begin(), lines.begin() + std::max<std::ptrdiff_t>(before, 0));
        return lines;
    }
}

bool hasWriter(const std::filesystem::path& file) {
    const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    return descriptor && flock(descriptor.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// It holds a link to each remembered file.
std::filesystem::path rememberedFolder() {
    return dataFolder() / "opened";
}

std::filesystem::path pastedFolder() {
    return dataFolder() / "pasted";
}

std::filesystem::path fullPathOf(const std::filesystem::path& file) {
    return std::filesystem::absolute(file).lexically_normal();
}

// Start times are whole seconds, and runs may be shorter.
void sortNewestFirst(std::vector<StoredRun>& runs) {
    const auto writtenAt = [](const StoredRun& run) {
        std::error_code ignored;
        return std::filesystem::last_write_time(run.file, ignored);
    };
    std::ranges::sort(runs, [&](const StoredRun& a, const StoredRun& b) {
        return a.startedAt != b.startedAt ? a.startedAt > b.startedAt : writtenAt(a) > writtenAt(b);
    });
}

} // namespace

std::string describePlan(const Plan& plan, const std::vector<std::string>& tests) {
    std::vector<std::string> transports;
    for (const auto transport : everyValueOf<TransportId>()) {
        const auto isOfIt = [&](const std::string& name) {
            return findTest(name) && findTest(name)->transport == transport;
        };
        if (std::ranges::any_of(tests, isOfIt)) transports.emplace_back(transportOf(transport).title());
    }
    const auto nodes = nodesOf(plan);
    auto where = nodes.size() > 2 ? fmt::format("{} nodes", formatCount(nodes.size())) : join(nodes);
    if (std::ranges::all_of(nodes, isLocalNode)) where = "this machine";
    auto what = tests.size() == 1 ? tests.front() : join(transports);
    auto text = fmt::format("{} on {}", what.empty() ? "Run" : what, where);
    for (const auto& varied : plan.vary) text += fmt::format(", by {}", varied.name);
    if (plan.hasLoad()) text += ", under load";
    return text;
}

std::string StoredRun::resultText() const {
    if (!isOurs && status == Status::Complete) return "";
    if (status == Status::Cancelled) return "stopped";
    const bool wasJudged = status == Status::Complete && digest && digest->result != RunResult::None;
    return std::string(wasJudged ? nameOf(digest->result) : nameOf(status));
}

std::string StoredRun::latencyText() const {
    if (!digest || !digest->latency) return "";
    return formatTime(*digest->latency) + (digest->fewSamples ? " *" : "");
}

std::string StoredRun::bandwidthText(RateUnit unit) const {
    if (!digest || !digest->bandwidth) return "";
    return formatRate(*digest->bandwidth, unit) + (digest->fewSamples ? " *" : "");
}

std::string StoredRun::title() const {
    if (!annotation.name.empty()) return annotation.name;
    if (file.parent_path() == pastedFolder()) return "Pasted results";
    return isKeptByLibrary(file) ? describePlan(plan, tests) : file.filename().string();
}

Result<StoredRun> summarizeRun(const std::filesystem::path& file) {
    std::ifstream input(file, std::ios::binary);
    if (!input) return fail(FailureKind::Usage, systemFailure("read " + file.string()).cause);
    std::string first;
    std::getline(input, first);
    auto header = decodedAs<RunStarted>(first);
    if (!header) return fail(FailureKind::Usage, fmt::format("{} is not a run file.", file.string()));

    StoredRun run{.file = file, .startedAt = std::move(header->startedAt), .plan = std::move(header->plan)};
    run.nodes = nodesOf(run.plan);
    for (const auto& test : split(run.plan.settings[key::test], ",")) noteTest(run, test);
    readHead(input, run);
    const auto closing = closingLines(input);
    if (closing.size() > 1)
        if (auto event = decodedAs<Annotated>(closing.back())) run.annotation = std::move(event->annotation);
    if (const auto end = closing.empty() ? std::nullopt : decodedAs<RunEnded>(closing.front())) {
        run.status = end->status;
        run.duration = end->duration;
        run.digest = end->digest;
    } else if (hasWriter(file)) {
        run.status = Status::Running;
    }
    return run;
}

std::vector<StoredRun> listRuns(const std::filesystem::path& folder) {
    std::vector<StoredRun> runs;
    std::error_code ignored; // a folder that is not there holds no runs
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored))
        if (entry.path().extension() == ".rdmarun" && entry.is_regular_file(ignored))
            if (auto run = summarizeRun(entry.path())) runs.push_back(std::move(*run));
    sortNewestFirst(runs);
    return runs;
}

std::vector<StoredRun> listLibrary() {
    auto runs = listRuns(runsFolder());
    std::error_code ignored;
    for (const auto& link : std::filesystem::directory_iterator(rememberedFolder(), ignored)) {
        if (!link.is_regular_file(ignored)) continue; // it may be back once its file system is
        const auto file = std::filesystem::read_symlink(link.path(), ignored);
        runs.push_back(summarizeRun(file).value_or(
            StoredRun{.file = file, .status = Status::Complete, .isOurs = false}));
    }
    sortNewestFirst(runs);
    return runs;
}

Result<void> rememberFile(const std::filesystem::path& file) {
    const auto path = fullPathOf(file);
    std::error_code error;
    if (path.parent_path() == runsFolder() || !std::filesystem::is_regular_file(path, error)) return {};
    if (auto made = makePrivateFolder(rememberedFolder()); !made) return made;
    std::filesystem::create_symlink(path, rememberedFolder() / sha256Hex(path.string()), error);
    if (!error || error == std::errc::file_exists) return {};
    return fail(FailureKind::System,
                fmt::format("Cannot add {} to the library: {}.", path.string(), error.message()));
}

void forgetFile(const std::filesystem::path& file) {
    std::error_code ignored;
    std::filesystem::remove(rememberedFolder() / sha256Hex(fullPathOf(file).string()), ignored);
}

Result<std::filesystem::path> keepPastedText(std::string_view text) {
    auto file = pastedFolder() / (sha256Hex(text).substr(0, 12) + ".txt");
    return makePrivateFolder(pastedFolder()).and_then([&] { return writeFile(file, text); }).map([&] {
        return file;
    });
}

bool isKeptByLibrary(const std::filesystem::path& file) {
    return file.parent_path() == runsFolder() || file.parent_path() == pastedFolder();
}

bool matches(const StoredRun& run, std::string_view query) {
    const auto fileName = isKeptByLibrary(run.file) ? "" : run.file.filename().string();
    const auto result = run.digest ? nameOf(run.digest->result) : "";
    const auto text = lowerCase(
        join({run.title(), fileName, std::string(result), join(run.annotation.tags), run.annotation.notes,
              join(run.nodes), join(run.tests), run.startedAt, std::string(nameOf(run.status))}));
    return std::ranges::all_of(split(lowerCase(query)),
                               [&](const std::string& word) { return contains(text, word); });
}

Result<void> annotateRun(const std::filesystem::path& file, const Annotation& annotation) {
    if (annotation.name.size() + join(annotation.tags).size() + annotation.notes.size() > longestNotes)
        return fail(FailureKind::Usage,
                    fmt::format("The name, tags and notes are longer than the limit of {}.",
                                formatBytes({longestNotes})));
    if (const auto run = summarizeRun(file); !run) return tl::unexpected(run.error());
    return Journal::reopen(file).and_then(
        [&](Journal journal) { return journal.append(Annotated{.annotation = annotation}); });
}

} // namespace rdmascope
