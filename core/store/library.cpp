#include "core/store/library.h"

#include "core/base/text.h"
#include "core/store/journal.h"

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

} // namespace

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
    std::ranges::sort(runs, [](const StoredRun& a, const StoredRun& b) {
        return std::tie(a.startedAt, a.file) > std::tie(b.startedAt, b.file);
    });
    return runs;
}

bool matches(const StoredRun& run, std::string_view query) {
    const auto text = lowerCase(fmt::format("{} {} {} {} {} {} {}", run.annotation.name,
                                            join(run.annotation.tags), run.annotation.notes, join(run.nodes),
                                            join(run.tests), run.startedAt, nameOf(run.status)));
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
