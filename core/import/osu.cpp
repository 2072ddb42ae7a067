// The OSU micro-benchmarks. Their figures are means, and their MB is 10^6 bytes.
#include "core/import/reader.h"

#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct OsuTest {
    std::string_view title; // between "OSU MPI" and "Test"
    std::string_view program;
    std::string_view test;
    Definition definition;
};

constexpr auto osuTests = std::to_array<OsuTest>({
    {"latency", "osu_latency", "mpi.lat", Definition::HalfRoundTrip},
    {"bandwidth", "osu_bw", "mpi.bw", Definition::OneWay},
    {"bi-directional bandwidth", "osu_bibw", "mpi.bibw", Definition::BothWays},
    {"bidirectional bandwidth", "osu_bibw", "mpi.bibw", Definition::BothWays},
    {"multiple bandwidth / message rate", "osu_mbw_mr", "osu_mbw_mr", Definition::OneWay},
    {"multi latency", "osu_multi_lat", "osu_multi_lat", Definition::HalfRoundTrip},
    {"multi-threaded latency", "osu_latency_mt", "osu_latency_mt", Definition::HalfRoundTrip},
    {"multi-process latency", "osu_latency_mp", "osu_latency_mp", Definition::HalfRoundTrip},
    {"latency persistent", "osu_latency_persistent", "osu_latency_persistent", Definition::HalfRoundTrip},
    {"put latency", "osu_put_latency", "mpi.put.lat", Definition::WholeOperation},
    {"get latency", "osu_get_latency", "mpi.get.lat", Definition::WholeOperation},
    {"accumulate latency", "osu_acc_latency", "osu_acc_latency", Definition::WholeOperation},
    {"put bandwidth", "osu_put_bw", "mpi.put.bw", Definition::OneWay},
    {"get bandwidth", "osu_get_bw", "mpi.get.bw", Definition::OneWay},
    {"put bi-directional bandwidth", "osu_put_bibw", "osu_put_bibw", Definition::BothWays},
    {"barrier latency", "osu_barrier", "mpi.barrier.lat", Definition::WholeOperation},
    {"broadcast latency", "osu_bcast", "mpi.bcast.lat", Definition::WholeOperation},
    {"allreduce latency", "osu_allreduce", "mpi.allreduce.lat", Definition::WholeOperation},
    {"all-to-all personalized exchange latency", "osu_alltoall", "mpi.alltoall.lat",
     Definition::WholeOperation},
});

struct OsuTitle {
    std::string name;
    std::string version;
    std::string buffers;   // "cuda"
    bool oneSided = false; // the title of the old tests, which were all ping-pongs
};

std::optional<OsuTitle> osuTitle(const Line& line) {
    const auto start = line.lower.find("# osu ");
    const auto end = line.lower.rfind(" test");
    if (start == std::string::npos || end == std::string::npos || end < start + 6) return std::nullopt;
    OsuTitle title;
    for (const auto& word : split(line.lower.substr(end + 5), " ()v"))
        if (word.find_first_not_of("0123456789.-") == std::string::npos) title.version = word;
    std::vector<std::string> words;
    for (auto word : split(line.lower.substr(start + 6, end - start - 6))) {
        for (const std::string_view kind : {"cuda", "rocm", "openacc", "sycl"})
            if (word.size() > kind.size() && word.ends_with(kind)) {
                title.buffers = kind;
                word.resize(word.size() - kind.size() - 1);
            }
        title.oneSided |= word == "sided";
        if (word != "mpi" && word != "one" && word != "sided")
            words.push_back(word.starts_with("mpi_") ? word.substr(4) : word);
    }
    title.name = join(words, " ");
    return title;
}

// Names hold spaces, so each is known by its end.
std::optional<Columns> osuColumns(const Line& line) {
    if (!line.has("(us") && !line.has("mb/s")) return std::nullopt;
    const auto start = std::min({line.lower.find("# size"), line.lower.find("#size"),
                                 line.lower.find("# avg lat"), line.lower.find("# overall(")});
    if (start == std::string::npos) return std::nullopt;
    Columns columns{.prefixWords = makeLine(0, line.text.substr(0, start)).words.size()};
    std::string name;
    for (const auto& word : split(line.lower.substr(start + 1), " ;|")) {
        name += word;
        if (word.ends_with(')') || word.ends_with("/s") || word == "size" || word == "iterations" ||
            word == "validation")
            columns.names.push_back(std::exchange(name, {}));
    }
    const std::size_t first = columns.indexOf("size") == 0 ? 1 : 0;
    return columns.names.size() > first ? std::optional(columns) : std::nullopt;
}

class OsuReader : public Reader {
public:
    void read(const Line& line, PrintedTables& tables) override {
        auto* table = tables.openedBy(*this);
        if (auto title = osuTitle(line)) {
            m_title = std::move(*title);
            m_command = std::exchange(m_nextCommand, {});
            m_settings.clear();
            m_inTable = false;
        } else if (auto columns = osuColumns(line)) {
            const bool doubled = m_inTable && table && table->rows == 0 && columns->names == m_columns.names;
            m_columns = std::move(*columns);
            if (!doubled) open(tables);
        } else if (const auto row =
                       table && m_inTable ? Row::of(line, m_columns, sized() ? 2 : 1) : std::nullopt) {
            readRow(line, *row, tables);
        } else if (auto command = EchoedCommand::find(line, "osu_")) {
            m_nextCommand = std::move(*command);
        } else if (line.has("#")) {
            noteSettings(line);
        }
    }

private:
    bool sized() const { return m_columns.indexOf("size") == 0; }
    const std::string& headline() const { return m_columns.names.at(sized() ? 1 : 0); }
    bool isLatency() const { return contains(headline(), "(us"); }

    void noteSettings(const Line& line) {
        for (const std::string key :
             {"datatype", "window creation", "synchronization", "pairs", "window size"})
            if (const auto words = split(line.after(key + ":"), " .]"); !words.empty())
                m_settings[key == "window size" ? "window" : key] = words.front();
    }

    Series describedSeries() const {
        const auto& program = m_nextCommand.program.empty() ? m_command.program : m_nextCommand.program;
        const auto known = std::ranges::find_if(osuTests, [&](const OsuTest& test) {
            return m_title.name.empty() ? test.program == program : test.title == m_title.name;
        });
        const auto tool = std::string(trim("OSU " + m_title.version));
        if (known != osuTests.end()) {
            auto series = reportedSeries(tool, std::string(known->test), known->definition);
            return series.step.isLatency() == isLatency() ? series : untitledSeries("OSU", isLatency());
        }
        if (m_title.name.empty()) return untitledSeries("OSU", isLatency());
        const bool twoWay = contains(m_title.name, "directional");
        return reportedSeries(tool, "osu_" + join(split(m_title.name, " /-"), "_"),
                              isLatency() ? Definition::WholeOperation : bandwidthDefinition(twoWay));
    }

    PrintedTable& open(PrintedTables& tables) {
        auto series = describedSeries();
        const auto sync =
            m_settings.contains("synchronization") ? lowerCase(m_settings["synchronization"]) : "";
        if (isLatency() &&
            (sync.empty() ? m_title.oneSided : contains(sync, "fence") || contains(sync, "post")))
            series.step.definition = Definition::HalfRoundTrip;
        if (!m_title.buffers.empty()) series.toolSettings["buffers"] = m_title.buffers;
        if (m_columns.indexOf("minlat")) series.toolSettings["min and max"] = "of the ranks' means";
        series.launchCommand = m_command.text;
        const bool pairwise = series.step.definition != Definition::WholeOperation || !sync.empty();
        auto& table = tables.open(*this, std::move(series));
        if (sized()) table.usualEnd = Bytes{pairwise ? 4U << 20U : 1U << 20U};
        table.endPromised = m_command.arguments.empty() && !m_command.program.empty() &&
                            (m_title.name == "latency" || m_title.name == "bandwidth");
        m_inTable = true;
        return table;
    }

    void readRow(const Line& line, const Row& row, PrintedTables& tables) {
        auto* table = tables.openedBy(*this);
        const auto size = sized() ? row.count("size") : std::nullopt;
        if (row.size() > m_columns.names.size() || (sized() && !size)) return;
        if (table->rows != 0 && (!size || *size < table->series.points.back().bytes.count)) {
            // Sizes start again under one header for each datatype.
            if (!size || row.size() < m_columns.names.size() || !contains(row.cell(1), ".")) return;
            table = &open(tables);
        }
        if (table->cutWithin(line, row) || !row.value(headline())) return;
        if (table->rows == 0) table->series.toolSettings.insert(m_settings.begin(), m_settings.end());
        if (const auto check = m_columns.indexOf("validation");
            check && *check < row.size() && row.cell(*check) == "fail")
            table->series.failure = Failure{.kind = FailureKind::Corruption,
                                            .cause = "OSU's validation of the payload failed.",
                                            .bytes = Bytes{size.value_or(0)}};
        table->add(pointOf(row, size));
    }

    Point pointOf(const Row& row, std::optional<std::uint64_t> size) const {
        auto point = reportedPoint(size);
        point.samples = row.count("iterations").value_or(0);
        if (!isLatency()) {
            point.reported->rate = Rate{row.value(headline()).value_or(0) * 1e6};
            point.reported->messagesPerSecond = row.value("messages/s");
            return point;
        }
        row.copyTime(headline(), Statistic::Mean, point);
        row.copyTime("minlat", Statistic::Min, point);
        row.copyTime("maxlat", Statistic::Max, point);
        row.copyTime("p50tail", Statistic::Median, point);
        row.copyTime("p90tail", Statistic::P90, point);
        row.copyTime("p99tail", Statistic::P99, point);
        return point;
    }

    OsuTitle m_title;
    EchoedCommand m_command;
    EchoedCommand m_nextCommand;
    std::map<std::string, std::string> m_settings;
    Columns m_columns;
    bool m_inTable = false;
};

} // namespace

std::unique_ptr<Reader> makeOsuReader() {
    return std::make_unique<OsuReader>();
}

} // namespace rdmascope
