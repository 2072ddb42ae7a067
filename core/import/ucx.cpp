// ucx_perftest. Rows are intervals of time at one size, and the last "overall" figure is the result. Its MB
// is 2^20 bytes. Its percentile covers only the last 2,048 samples, and so is left out.
#include "core/import/reader.h"

#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct UcxRow {
    std::string stage; // "final:", "[thread 0]", a batch's name, or nothing
    double iterations = 0;
    double microseconds = 0;
    double mebibytes = 0;
    double messages = 0;
};

std::optional<UcxRow> ucxRow(const Line& line, bool commaSeparated, std::size_t prefixWords) {
    auto words = commaSeparated ? split(line.lower, " ,") : line.words;
    std::vector<double> cells;
    while (!words.empty() && cells.size() < 8) {
        std::erase(words.back(), ',');
        const auto number = parseReal(words.back());
        if (!number || *number < 0 || *number > 1e18) break;
        cells.insert(cells.begin(), *number);
        words.pop_back();
    }
    words.erase(words.begin(),
                words.begin() + static_cast<std::ptrdiff_t>(std::min(prefixWords, words.size())));
    const auto stage = join(words, " ");
    if (cells.size() == 8) return UcxRow{stage, cells[0], cells[3], cells[5], cells[7]};
    if (cells.size() == 4 && stage == "final:")
        return UcxRow{stage, cells[0], cells[1], cells[2], cells[3]}; // of threads
    return std::nullopt;
}

class UcxReader : public Reader {
public:
    void read(const Line& line, PrintedTables& tables) override {
        auto* table = tables.openedBy(*this);
        if (line.has("(usec)") && line.has("message rate")) {
            m_overhead = line.has("overhead");
        } else if ((line.has("# iterations") && line.has("overall")) || line.has("overall_lat,")) {
            m_commaSeparated = line.has("overall_lat,");
            m_printsFinal = line.has("%ile") && !line.wordIndex("test");
            m_prefixWords =
                m_commaSeparated ? 0 : makeLine(0, line.text.substr(0, line.text.find('|'))).words.size();
            open(tables);
        } else if (const auto row = table ? ucxRow(line, m_commaSeparated, m_prefixWords) : std::nullopt) {
            readRow(*row, tables);
        } else if (auto command = EchoedCommand::find(line, "ucx_perftest")) {
            m_command = std::move(*command);
            m_test = m_command.option("-t");
            m_size = wholeNumber(m_command.option("-s"));
        } else if (line.has("| message size:")) {
            m_size = wholeNumber(line.words.back());
        } else if (line.has("| test:") && m_command.option("-t").empty()) {
            m_test = join(split(lowerCase(line.after("| test:")), " |/"), "_");
        }
    }

private:
    PrintedTable& open(PrintedTables& tables) {
        const bool streams =
            m_overhead || (!contains(m_test, "lat") &&
                           (contains(m_test, "_bw") || contains(m_test, "_mr") || contains(m_test, "rate")));
        const bool pingPong =
            m_test.ends_with("_lat") || (m_test.ends_with("latency") && !contains(m_test, "get"));
        const auto definition = streams ? Definition::OneWay : latencyDefinition(pingPong);
        auto series = m_test.empty() ? untitledSeries("ucx_perftest", !streams)
                                     : reportedSeries("ucx_perftest", "ucx." + m_test, definition);
        series.launchCommand = m_command.text;
        m_stage.clear();
        return tables.open(*this, std::move(series));
    }

    void readRow(const UcxRow& row, PrintedTables& tables) {
        auto* table = tables.openedBy(*this);
        const bool named = !row.stage.empty() && row.stage != "final:" && !row.stage.starts_with("[thread");
        if (table->rows != 0 && (m_stage == "final:" || (named && row.stage != m_stage)))
            table = &open(tables);
        if (named) table->series.step.variant["name"] = row.stage;
        m_stage = row.stage;
        // Each line of a batch has a size of its own, which is not printed.
        auto point = reportedPoint(named || m_command.hasOption("-b") ? std::nullopt : m_size);
        point.samples = static_cast<std::uint64_t>(row.iterations);
        if (table->series.step.isLatency())
            point.reported->latency[Statistic::Mean] = Nanoseconds(row.microseconds * 1e3);
        point.reported->rate = Rate{row.mebibytes * mebibyte};
        point.reported->messagesPerSecond = row.messages;
        table->add(std::move(point), Seconds(row.messages > 0 ? row.iterations / row.messages : 0));
        table->awaitsClosing = m_printsFinal && row.stage.starts_with("[thread");
    }

    EchoedCommand m_command;
    std::string m_test;
    std::string m_stage;
    std::optional<std::uint64_t> m_size;
    std::size_t m_prefixWords = 0;
    bool m_overhead = false;
    bool m_commaSeparated = false;
    bool m_printsFinal = false;
};

} // namespace

std::unique_ptr<Reader> makeUcxReader() {
    return std::make_unique<UcxReader>();
}

} // namespace rdmascope
