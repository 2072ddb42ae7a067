// Reading a run file, whole or damaged.
#include "core/base/text.h"
#include "core/store/journal.h"

#include <fmt/format.h>

#include <deque>
#include <fstream>
#include <future>
#include <limits>
#include <thread>
#include <utility>

namespace rdmascope {
namespace {

constexpr Bytes longestLine{16U << 20U};
constexpr Bytes largestRunFile{std::uint64_t{4} << 30U};

struct FileLine {
    std::size_t number = 0;
    std::string text;  // without its end; of a line that is too long, the start
    bool whole = true; // it has its line end
    std::optional<Event> event;
    std::size_t damagedBytes = 0; // at the start of the text; the event, if any, came from the rest
};

// A block that never reached the disk reads as zero bytes, and the line after it may be intact.
std::vector<FileLine> decodeLines(std::vector<FileLine> lines) {
    for (auto& line : lines) {
        const std::size_t start = line.text.rfind('\0') + 1;
        if (auto event = decodeEvent(std::string_view(line.text).substr(start)))
            line.event = std::move(*event);
        line.damagedBytes = line.event ? start : line.text.size();
    }
    return lines;
}

// Parsing is most of the time that a large matrix takes to open, so other threads work ahead of the reader.
class LineDecoder {
public:
    explicit LineDecoder(std::istream& input) : m_input(input) {}

    std::optional<std::vector<FileLine>> nextBatch() {
        while (m_input.good() && m_ahead.size() < m_mostAhead)
            m_ahead.push_back(std::async(std::launch::async, decodeLines, readLines()));
        if (m_ahead.empty()) return std::nullopt;
        auto batch = m_ahead.front().get();
        m_ahead.pop_front();
        return batch;
    }

private:
    FileLine readLine() {
        m_input.getline(m_buffer.get(), longestLine.count + 1);
        const bool ended = m_input.good();
        FileLine line{++m_number, std::string(m_buffer.get(), m_input.gcount() - (ended ? 1 : 0))};
        if (!ended && !m_input.eof() && !m_input.bad()) {
            m_input.clear();
            m_input.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
        }
        line.whole = !m_input.eof();
        return line;
    }

    std::vector<FileLine> readLines() {
        constexpr std::size_t batchBytes = 256U << 10U;
        std::vector<FileLine> lines;
        for (std::size_t bytes = 0; bytes < batchBytes && m_input.good();) {
            auto line = readLine();
            bytes += line.text.size();
            if (!trim(line.text).empty()) lines.push_back(std::move(line));
        }
        return lines;
    }

    std::istream& m_input;
    std::unique_ptr<char[]> m_buffer = std::make_unique_for_overwrite<char[]>(longestLine.count + 1);
    std::size_t m_number = 0;
    std::size_t m_mostAhead = std::min(std::thread::hardware_concurrency(), 8U) + 2;
    std::deque<std::future<std::vector<FileLine>>> m_ahead;
};

// How many series were planned in a damaged text, by what is left of it and by the usual length of such a
// line. Nothing where that cannot be told.
std::optional<int> seriesLostIn(std::string_view damaged, bool wholeLine, std::size_t usualLength) {
    const auto zeros = static_cast<std::size_t>(std::ranges::count(damaged, '\0'));
    const bool wasSeries = contains(damaged, R"({"step":)") || contains(damaged, R"("type":"series")");
    if (wasSeries && damaged.size() < usualLength * 3 / 2) return 1;
    const bool wasOther = wholeLine ? contains(damaged, R"("type":")") : zeros == damaged.size();
    if (!wasSeries && wasOther && zeros < usualLength / 2) return 0;
    return std::nullopt;
}

// Turns lines into events. Throws Error where the file as a whole cannot be read.
class EventReader {
public:
    explicit EventReader(const std::function<void(Event)>& each) : m_each(each) {}

    void read(FileLine& line) {
        if (!line.event && !line.whole) return; // the line that was being written
        if (!line.event && isOfNewerFormat(line.text)) throw Error(decodeEvent(line.text).error());
        if (line.damagedBytes != 0) noteDamage(line);
        if (!line.event) return;
        const bool header = std::holds_alternative<RunStarted>(*line.event);
        if (header ? m_started : !m_started && m_unreported.empty())
            throw Error(FailureKind::Usage,
                        fmt::format("Line {}: A run file has one header, on its first line.", line.number));
        if (!std::exchange(m_started, true)) m_each(header ? *line.event : RunStarted{.version = ""});
        reportDamage();
        if (!header) pass(line);
        m_lastDamage.reset();
    }

    void finish() {
        if (!m_started && !m_unreported.empty()) refuseAsNoRun();
        if (!m_started)
            throw Error(FailureKind::Usage, "It ends before its header does, so it holds no measurement.");
        reportDamage();
    }

private:
    struct Damage {
        std::string text;
        bool wholeLine = true;
    };

    [[noreturn]] static void refuseAsNoRun() {
        throw Error(FailureKind::Usage, "It is not a run file.",
                    "Name the .rdmarun file that \"rdmascope run\" stored.");
    }

    void noteDamage(const FileLine& line) {
        constexpr std::size_t mostLinesBeforeAnEvent = 100;
        m_unreported.push_back(line.number);
        if (!m_started && m_unreported.size() > mostLinesBeforeAnEvent) refuseAsNoRun();
        // Of several damaged lines in a row, no text is kept: they cannot be counted.
        m_lastDamage = m_lastDamage ? Damage{} : Damage{line.text.substr(0, line.damagedBytes), !line.event};
    }

    void reportDamage() {
        for (const auto number : std::exchange(m_unreported, {})) m_each(LineDamaged{number});
    }

    // Format 1 numbers its series by their order alone. Where damage has made that uncertain, the samples of
    // the later ones are kept without a name, and never under a wrong one.
    void keepNumbering(SeriesPlanned& planned, std::size_t lineLength) {
        if (planned.number || planned.replaces) return;
        if (m_lastDamage) {
            const auto lost = seriesLostIn(m_lastDamage->text, m_lastDamage->wholeLine, lineLength);
            if (lost == 1) m_each(SeriesPlanned{unknownStep()});
            m_numberingLost = m_numberingLost || !lost;
        }
        if (m_numberingLost) planned.step = unknownStep();
    }

    void pass(FileLine& line) {
        if (auto* planned = std::get_if<SeriesPlanned>(&*line.event))
            keepNumbering(*planned, line.text.size() - line.damagedBytes);
        try {
            m_each(std::move(*line.event));
        } catch (const Error&) {
            m_each(LineDamaged{line.number});
        }
    }

    const std::function<void(Event)>& m_each;
    bool m_started = false;
    bool m_numberingLost = false;
    std::vector<std::size_t> m_unreported; // damaged lines, which are told after the header
    std::optional<Damage> m_lastDamage;    // just before the present event
};

} // namespace

Result<void> readEvents(const std::filesystem::path& file, const std::function<void(Event)>& each) {
    std::ifstream input(file, std::ios::binary);
    if (!input) return fail(FailureKind::Usage, systemFailure("read " + file.string()).cause);
    try {
        if (std::error_code error; std::filesystem::file_size(file, error) > largestRunFile.count && !error)
            throw Error(FailureKind::Usage,
                        fmt::format("It is larger than the limit of {}.", formatBytes(largestRunFile)));
        EventReader reader(each);
        for (LineDecoder decoder(input); auto batch = decoder.nextBatch();)
            for (auto& line : *batch) reader.read(line);
        reader.finish();
        return {};
    } catch (const Error& error) {
        return fail(FailureKind::Usage, fmt::format("{}: {}", file.string(), error.failure().cause),
                    error.failure().nextStep);
    }
}

Result<Run> readRun(const std::filesystem::path& file) {
    Run run;
    if (auto read = readEvents(file, [&](Event event) { reduce(run, std::move(event)); }); !read)
        return tl::unexpected(read.error());
    if (run.status == Status::Running) markInterrupted(run);
    return run;
}

} // namespace rdmascope
