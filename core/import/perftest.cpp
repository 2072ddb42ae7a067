// perftest's text. Its "MB/sec" and "MiB/sec" are both 2^20 bytes. t_stdev is truncated, and so left out.
#include "core/import/reader.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

// The banner's keys, and the names under which our own runs record the same.
constexpr auto perftestKeys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"device", "device"},
    {"connection type", "qp"},
    {"number of qps", "qps"},
    {"using srq", "srq"},
    {"tx depth", "window"},
    {"rx depth", "receive depth"},
    {"post list", "post-list"},
    {"cq moderation", "cq-mod"},
    {"mtu", "mtu"},
    {"link type", "link layer"},
    {"gid index", "gid-index"},
    {"max inline data", "inline"},
    {"outstand reads", "outstanding reads"},
    {"rdma cm qps", "rdma_cm"},
    {"pcie relax order", "relaxed-ordering"},
    {"dual port", "dual port"},
    {"tos", "tclass"},
    {"numa node", "numa"},
});

std::optional<Columns> perftestColumns(const Line& line) {
    const auto start = line.wordIndex("#bytes");
    if (!start || !line.wordIndex("#iterations")) return std::nullopt;
    Columns columns{.prefixWords = *start};
    std::string name;
    for (auto index = *start; index < line.words.size(); ++index) {
        name += line.words[index];
        if (name.starts_with('#') || name.ends_with(']') || name == "tpsaverage")
            columns.names.push_back(std::exchange(name, {}));
    }
    const bool known =
        columns.indexOf("t_typical") || columns.indexOf("t_avg") || columns.indexOf("bwaverage");
    return known ? std::optional(columns) : std::nullopt;
}

bool isPerftestTitle(const Line& line) {
    return line.lower.ends_with(" test") && (line.has(" bw ") || line.has(" latency ")) && !line.has("osu") &&
           (line.has("send") || line.has("rdma_") || line.has("atomic"));
}

class PerftestReader : public Reader {
public:
    void read(const Line& line, PrintedTables& tables) override {
        auto* table = tables.openedBy(*this);
        if (auto columns = perftestColumns(line)) {
            // A client and a server that share a terminal print each heading twice.
            const bool doubled =
                table && table->rows == 0 && !m_newBanner && columns->names == m_columns.names;
            m_columns = std::move(*columns);
            if (!doubled) open(tables);
        } else if (isPerftestTitle(line)) {
            m_title = line.lower;
            if (!std::exchange(m_newBanner, true)) m_settings.clear();
        } else if (const auto row = table ? Row::of(line, m_columns, headlineIndex() + 1) : std::nullopt) {
            readRow(line, *row, *table);
        } else if (line.has("----------")) {
            if (table && table->rows != 0 && !m_newBanner) m_closed = true;
            if (table && m_closed) table->awaitsClosing = false;
        } else if (auto command = EchoedCommand::find(line, "ib_");
                   command && (command->program.ends_with("_lat") || command->program.ends_with("_bw"))) {
            m_command = std::move(*command);
            if (!m_newBanner) m_title.clear();
        } else if (m_newBanner) {
            noteSettings(line);
        }
    }

private:
    bool isLatency() const { return !m_columns.indexOf("bwaverage"); }
    std::string_view headline() const {
        if (!isLatency()) return "bwaverage";
        return m_columns.indexOf("t_typical") ? "t_typical" : "t_avg";
    }
    std::size_t headlineIndex() const { return m_columns.indexOf(headline()).value_or(0); }

    // "Dual-port : OFF   Device : mlx5_0": a key is what stands between the last value and a colon.
    void noteSettings(const Line& line) {
        const auto pieces = split(line.text, ":");
        for (std::size_t i = 0; i + 1 < pieces.size(); ++i)
            notePerftestSetting(m_settings, pieces[i], split(pieces[i + 1]).front());
    }

    void open(PrintedTables& tables) {
        if (isLatency() && (m_command.hasOption("-C") || m_command.hasOption("--report-cycles")))
            throw Error(FailureKind::Usage,
                        "perftest was run with -C, so its figures are CPU cycles and not times.",
                        "Run it again without -C.");
        const bool twoWay = m_command.hasOption("-b") || m_command.hasOption("--bidirectional");
        auto series = perftestSeries(
            m_title.empty() ? m_command.program + (twoWay ? " bidirectional" : "") : m_title, isLatency());
        if (!m_title.empty()) series.toolSettings.insert(m_settings.begin(), m_settings.end());
        series.launchCommand = m_command.text;
        tables.open(*this, std::move(series)).usualEnd = Bytes{8U << 20U};
        m_hadBanner = std::exchange(m_newBanner, false);
        m_closed = false;
        m_elapsed = {};
    }

    void readRow(const Line& line, const Row& row, PrintedTable& table) {
        const auto size = row.count("#bytes");
        const auto iterations = row.count("#iterations");
        const auto value = row.value(headline());
        if (!size || !iterations || !value) return;
        // After the client's table is closed, the server repeats its last row.
        if (m_closed && *size <= table.largestSize().count) return;
        if (table.cutWithin(line, row)) return;
        auto point = reportedPoint(size);
        point.samples = *iterations;
        row.copyTime("t_min", Statistic::Min, point);
        row.copyTime("t_max", Statistic::Max, point);
        row.copyTime("t_typical", Statistic::Median, point);
        row.copyTime("t_avg", Statistic::Mean, point);
        row.copyTime("99%", Statistic::P99, point);
        row.copyTime("99.9%", Statistic::P999, point);
        if (!isLatency()) {
            const bool bits = contains(m_columns.names[headlineIndex()], "[gb");
            point.reported->rate = bits ? Rate::fromGigabits(*value) : Rate{*value * mebibyte};
        }
        if (const auto millions = row.value("msgrate"); millions && *millions > 0) {
            point.reported->messagesPerSecond = *millions * 1e6;
            m_elapsed += Seconds(static_cast<double>(*iterations) / (*millions * 1e6));
        }
        table.add(std::move(point), m_elapsed);
        // A run of one size may go on for ever, so only a sweep is known to be cut short.
        table.awaitsClosing =
            m_hadBanner && !m_closed && table.series.points.size() > 1 && Bytes{*size} < table.usualEnd;
    }

    std::string m_title;
    EchoedCommand m_command;
    std::map<std::string, std::string> m_settings;
    Columns m_columns;
    Seconds m_elapsed{};
    bool m_newBanner = false; // a title has come, and its table not yet
    bool m_hadBanner = false;
    bool m_closed = false;
};

} // namespace

Series perftestSeries(std::string_view title, bool latency) {
    constexpr std::array<std::string_view, 4> verbs{"send", "write", "read", "atomic"};
    const auto verb =
        std::ranges::find_if(verbs, [&](std::string_view name) { return contains(title, name); });
    if (verb == verbs.end() || contains(title, "lat") != latency) return untitledSeries("perftest", latency);
    const bool twoWay = contains(title, "bidirectional");
    const bool pingPong = *verb == "send" || *verb == "write";
    const auto* stream = twoWay ? "bibw" : "bw";
    const auto test = fmt::format("verbs.{}.{}", *verb, latency ? "lat" : stream);
    return reportedSeries("perftest", findTest(test) ? test : "ib_atomic_bw",
                          latency ? latencyDefinition(pingPong) : bandwidthDefinition(twoWay));
}

void notePerftestSetting(std::map<std::string, std::string>& settings, std::string_view key,
                         std::string_view value) {
    const auto spelled = " " + join(split(lowerCase(key), " _-"), " ");
    for (const auto& [theirs, ours] : perftestKeys)
        if (spelled.ends_with(fmt::format(" {}", theirs))) {
            const auto bare = value.substr(0, value.find('['));
            settings[std::string(ours)] =
                ours == "device" || ours == "link layer" ? std::string(bare) : lowerCase(bare);
        }
}

std::unique_ptr<Reader> makePerftestReader() {
    return std::make_unique<PerftestReader>();
}

} // namespace rdmascope
