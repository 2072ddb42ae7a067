// The Intel MPI Benchmarks. Their times are means; t_min and t_max are those of the fastest and slowest rank.
#include "core/import/reader.h"

#include "core/base/text.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

Series imbSeries(const std::string& tool, const std::string& benchmark, bool latency) {
    if (benchmark.empty()) return untitledSeries("IMB", latency);
    const auto name = lowerCase(benchmark);
    if (!latency)
        return reportedSeries(tool, "imb." + name,
                              contains(name, "biband") ? Definition::BothWays : Definition::OneWay);
    if (contains(name, "pingpong"))
        return reportedSeries(tool, name == "pingpong" ? "mpi.lat" : "imb." + name,
                              Definition::HalfRoundTrip);
    const auto ours = "mpi." + name + ".lat";
    const auto* known = findTest(ours);
    return reportedSeries(tool, known && known->isCollective() ? ours : "imb." + name,
                          Definition::WholeOperation);
}

class ImbReader : public Reader {
public:
    void read(const Line& line, PrintedTables& tables) override {
        auto* table = tables.openedBy(*this);
        if (const auto repetitions = line.wordIndex("#repetitions")) {
            const auto start = std::min(*repetitions, line.wordIndex("#bytes").value_or(*repetitions));
            m_columns = {start, {line.words.begin() + static_cast<std::ptrdiff_t>(start), line.words.end()}};
            m_inTable = !headline().empty();
            if (m_inTable) open(tables);
        } else if (const auto row = table && m_inTable ? Row::of(line, m_columns, 2) : std::nullopt) {
            readRow(line, *row, *table);
        } else if (line.has("#")) {
            noteBanner(line);
        }
    }

private:
    std::string_view headline() const {
        for (const std::string_view name : {"t[usec]", "t_avg[", "t_ovrl[", "t_pure[", "mbytes/sec"})
            if (m_columns.indexOf(name)) return name;
        return {};
    }

    void noteBanner(const Line& line) {
        const auto firstWord = [&](std::string_view key) {
            const auto words = split(line.after(key), " :=");
            return words.empty() ? "" : words.front();
        };
        if (line.has("mpi benchmark") && line.has("part")) {
            auto rest = line.after("benchmark");
            rest = rest.substr(std::min(rest.find_first_of("0123456789"), rest.size()));
            m_version = rest.substr(0, rest.find(','));
            m_largest.reset();
        } else if (line.has("# benchmarking ")) {
            m_benchmark = firstWord("benchmarking");
            m_settings.erase("mode");
            m_settings.erase("processes");
            m_inTable = false;
        } else if (line.has("maximum message length")) {
            m_largest = wholeNumber(line.words.back());
        } else if (line.has("#processes")) {
            m_settings["processes"] = firstWord("#processes");
        } else if (line.has(" mode:")) {
            m_settings["mode"] = firstWord(" mode:");
        } else if (line.has("# release ")) {
            m_settings["kernel"] = firstWord("release");
        } else if (line.has("entering mpi_finalize")) {
            m_inTable = false;
        }
    }

    void open(PrintedTables& tables) {
        auto series =
            imbSeries(std::string(trim("IMB " + m_version)), m_benchmark, headline() != "mbytes/sec");
        series.toolSettings.insert(m_settings.begin(), m_settings.end());
        if (m_columns.indexOf("t_min")) series.toolSettings["min and max"] = "of the ranks' means";
        auto& table = tables.open(*this, std::move(series));
        if (!m_columns.indexOf("#bytes")) return;
        table.usualEnd = Bytes{m_largest.value_or(4U << 20U)};
        table.endPromised = m_largest.has_value();
    }

    // Mbytes were 2^20 bytes until the versions were named after years, and 10^6 since.
    std::optional<Rate> rateOf(const Row& row) const {
        const auto printed = row.value("mbytes/sec");
        if (!printed) return std::nullopt;
        if (!m_version.empty()) return Rate{*printed * (m_version.starts_with("20") ? 1e6 : mebibyte)};
        const auto messages = row.value("msg/sec");
        return messages ? std::optional(Rate{*messages * row.value("#bytes").value_or(0)}) : std::nullopt;
    }

    void readRow(const Line& line, const Row& row, PrintedTable& table) const {
        const auto size = row.count("#bytes");
        const auto repetitions = row.count("#repetitions");
        if (!repetitions || size.has_value() != m_columns.indexOf("#bytes").has_value()) return;
        if (table.cutWithin(line, row) || !row.value(headline())) return;
        auto point = reportedPoint(size);
        point.samples = *repetitions;
        if (table.series.step.isLatency()) row.copyTime(headline(), Statistic::Mean, point);
        row.copyTime("t_min[", Statistic::Min, point);
        row.copyTime("t_max[", Statistic::Max, point);
        point.reported->rate = rateOf(row);
        point.reported->messagesPerSecond = row.value("msg/sec");
        table.add(std::move(point));
    }

    std::string m_version;
    std::string m_benchmark;
    std::optional<std::uint64_t> m_largest;
    std::map<std::string, std::string> m_settings;
    Columns m_columns;
    bool m_inTable = false;
};

} // namespace

std::unique_ptr<Reader> makeImbReader() {
    return std::make_unique<ImbReader>();
}

} // namespace rdmascope
