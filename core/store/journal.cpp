#include "core/store/journal.h"

#include "core/model/text.h"
#include "core/store/files.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <future>
#include <random>
#include <thread>

namespace rdmascope {
namespace {

constexpr Bytes longestLine{16U << 20U};
constexpr Bytes largestRunFile{std::uint64_t{4} << 30U};

Result<Descriptor> openForAppending(const std::filesystem::path& file, int flags) {
    Descriptor descriptor(open(file.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | flags, 0666));
    if (!descriptor && errno == EEXIST)
        return fail(FailureKind::Usage, fmt::format("{} exists already.", file.string()),
                    "Choose another name, or add --force to replace it.");
    if (!descriptor) return tl::unexpected(systemFailure("write " + file.string(), "open"));
    if (flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(FailureKind::Usage, fmt::format("{} belongs to a run in progress.", file.string()),
                    "Wait for it to end.");
    return descriptor;
}

// A line that is not blank.
struct DecodedLine {
    std::size_t number = 0;
    bool whole = true; // it has its line end
    Result<Event> event;
};

std::vector<DecodedLine> decodeLines(const std::vector<std::string>& lines, std::size_t firstNumber) {
    std::vector<DecodedLine> decoded;
    decoded.reserve(lines.size());
    for (std::size_t i = 0; i < lines.size(); ++i)
        if (lines[i].find_first_not_of(whiteSpace) != std::string::npos)
            decoded.push_back(
                {firstNumber + i, lines[i].ends_with('\n'),
                 lines[i].size() <= longestLine.count
                     ? decodeEvent(lines[i])
                     : fail(FailureKind::Usage,
                            fmt::format("It is longer than the limit of {}.", formatBytes(longestLine)))});
    return decoded;
}

// Parsing is most of the time that a large matrix takes to open, so other threads work ahead of the reader.
class LineDecoder {
public:
    explicit LineDecoder(std::istream& input) : m_input(input) {}

    std::optional<std::vector<DecodedLine>> nextBatch() {
        while (m_input && m_ahead.size() < m_mostAhead) {
            auto lines = readLines();
            const auto first = std::exchange(m_number, m_number + lines.size());
            m_ahead.push_back(std::async(std::launch::async, decodeLines, std::move(lines), first));
        }
        if (m_ahead.empty()) return std::nullopt;
        auto batch = m_ahead.front().get();
        m_ahead.pop_front();
        return batch;
    }

private:
    std::vector<std::string> readLines() {
        constexpr std::size_t batchBytes = 256U << 10U;
        std::vector<std::string> lines;
        std::string line;
        for (std::size_t bytes = 0; bytes < batchBytes && std::getline(m_input, line);
             bytes += lines.back().size())
            lines.push_back(m_input.eof() ? line : line + '\n');
        return lines;
    }

    std::istream& m_input;
    std::size_t m_number = 1;
    std::size_t m_mostAhead = std::min(std::thread::hardware_concurrency(), 8U) + 2;
    std::deque<std::future<std::vector<DecodedLine>>> m_ahead;
};

} // namespace

std::filesystem::path dataFolder() {
    const char* data = std::getenv("XDG_DATA_HOME");
    const char* home = std::getenv("HOME");
    return (data && *data == '/' ? data : std::filesystem::path(home ? home : ".") / ".local/share") /
           "rdmascope";
}

std::filesystem::path runsFolder() {
    return dataFolder() / "runs";
}

std::filesystem::path newRunFile() {
    static_cast<void>(makePrivateFolder(runsFolder())); // creating the file reports a failure
    return runsFolder() / fmt::format("{:%Y%m%d-%H%M%S}-{:06x}.rdmarun", fmt::localtime(std::time(nullptr)),
                                      std::random_device()() >> 8U);
}

Journal::Journal(std::filesystem::path file, Descriptor descriptor)
    : m_file(std::move(file)), m_descriptor(std::move(descriptor)) {}

Result<Journal> Journal::create(const std::filesystem::path& file, bool overwrite) {
    std::error_code ignored;
    const bool device = std::filesystem::is_character_file(file, ignored); // such as /dev/null
    auto descriptor = openForAppending(file, O_CREAT | (overwrite || device ? 0 : O_EXCL));
    if (!descriptor) return tl::unexpected(descriptor.error());
    if (!device && ftruncate(descriptor->get(), 0) != 0)
        return tl::unexpected(systemFailure("replace " + file.string(), "ftruncate"));
    return Journal(file, std::move(*descriptor));
}

Result<Journal> Journal::reopen(const std::filesystem::path& file) {
    auto descriptor = openForAppending(file, 0);
    if (!descriptor) return tl::unexpected(descriptor.error());
    auto end = lseek(descriptor->get(), 0, SEEK_END);
    std::string tail;
    for (char c = 0; end > 0 && pread(descriptor->get(), &c, 1, end - 1) == 1 && c != '\n'; --end) tail += c;
    if (ftruncate(descriptor->get(), end) != 0)
        return tl::unexpected(systemFailure("write " + file.string()));
    Journal journal(file, std::move(*descriptor));
    // A last event that lacked only its line end was read as part of the run, so it stays.
    if (const auto last = decodeEvent(std::string(tail.rbegin(), tail.rend())))
        if (auto kept = journal.append(*last); !kept) return tl::unexpected(kept.error());
    return journal;
}

Result<void> Journal::append(const Event& event) {
    const auto line = encodeEvent(event) + '\n';
    for (std::string_view left = line; !left.empty();) {
        const auto count = write(m_descriptor.get(), left.data(), left.size());
        if (count < 0) {
            auto failure = systemFailure("write " + m_file.string(), "write");
            failure.nextStep = "Free some space, or store the run elsewhere with -o.";
            return tl::unexpected(failure);
        }
        left.remove_prefix(static_cast<std::size_t>(count));
    }
    return {};
}

Result<void> readEvents(const std::filesystem::path& file, const std::function<void(Event)>& each) {
    const auto refuse = [&](const std::string& why, const std::string& nextStep = {}) {
        return fail(FailureKind::Usage, fmt::format("{}: {}", file.string(), why), nextStep);
    };
    std::ifstream input(file, std::ios::binary);
    if (!input) return fail(FailureKind::Usage, systemFailure("read " + file.string()).cause);
    if (std::error_code error; std::filesystem::file_size(file, error) > largestRunFile.count && !error)
        return refuse(fmt::format("It is larger than the limit of {}.", formatBytes(largestRunFile)));

    bool started = false;
    for (LineDecoder decoder(input); auto batch = decoder.nextBatch();)
        for (auto& line : *batch) {
            const auto refuseLine = [&](const Failure& failure) {
                return refuse(fmt::format("Line {}: {}", line.number, failure.cause), failure.nextStep);
            };
            if (!line.event && !line.whole) break; // the line that was being written
            if (!line.event) return refuseLine(line.event.error());
            if (std::exchange(started, true) == std::holds_alternative<RunStarted>(*line.event))
                return refuseLine({.cause = "A run file has one header, on its first line."});
            try {
                each(std::move(*line.event));
            } catch (const Error& error) {
                return refuseLine(error.failure());
            }
        }
    if (!started) return refuse("It ends before its header does, so it holds no measurement.");
    return {};
}

Result<Run> readRun(const std::filesystem::path& file) {
    Run run;
    if (auto read = readEvents(file, [&](Event event) { reduce(run, std::move(event)); }); !read)
        return tl::unexpected(read.error());
    if (run.status == Status::Running) markInterrupted(run);
    return run;
}

} // namespace rdmascope
