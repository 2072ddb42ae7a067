#include "tests/gui/desk/maderuns.h"

#include "core/store/journal.h"

#include <fmt/format.h>

#include <random>

namespace rdmascope::test {
namespace {

class RunWriter {
public:
    RunWriter(const std::string& file, int nodes, const Settings& settings, int day = 1)
        : m_journal(create(file)) {
        Plan plan{.settings = settings};
        for (int node = 1; node <= nodes; ++node) plan.nodes.push_back(nameOf(node));
        add(RunStarted{.startedAt = fmt::format("2026-03-{:02}T09:30:00Z", day), .plan = plan});
        for (const auto& node : plan.nodes)
            add(NodeProbed{{.node = node,
                            .hostname = node,
                            .bootId = node,
                            .cpus = {{.id = 0}, {.id = 1, .core = 1}},
                            .interfaces = {{.name = "eth1", .up = true, .mtu = 1500}}}});
    }

    void add(const Event& event) { valueOrThrow(m_journal.append(event)); }

    void addSeries(bool latency, int from, int to, const std::vector<Bytes>& sizes, double nanoseconds,
                   int passes, std::size_t samples) {
        const auto end = [](int node) { return End{.node = nameOf(node), .iface = "eth1", .cpus = {1}}; };
        add(SeriesPlanned{{.test = latency ? "tcp.lat" : "tcp.bw",
                           .definition = latency ? Definition::HalfRoundTrip : Definition::OneWay,
                           .ends = {end(from), end(to)},
                           .sizes = sizes}});
        const SeriesId series(m_series++);
        add(SeriesStarted{series});
        for (int pass = 0; pass < passes; ++pass)
            for (const auto size : sizes) {
                const double usual = nanoseconds + static_cast<double>(size.count) / 10;
                std::vector<std::uint64_t> picoseconds(latency ? samples : 0);
                for (auto& sample : picoseconds)
                    sample = static_cast<std::uint64_t>(usual * 1000 * (1 + m_jitter(m_random)));
                m_clock += Seconds(0.01);
                add(Visited{
                    series,
                    {.bytes = size,
                     .pass = pass,
                     .at = m_clock,
                     .elapsed = Nanoseconds(usual * (1 + m_jitter(m_random)) * static_cast<double>(samples)),
                     .messages = samples,
                     .latency = Histogram::of(picoseconds)}});
            }
        add(SeriesEnded{series});
    }

    void finish() { add(RunEnded{Status::Complete, m_clock}); }

private:
    static std::string nameOf(int node) { return "n" + std::to_string(node); }

    static Journal create(const std::filesystem::path& file) {
        create_directories(file.parent_path());
        return valueOrThrow(Journal::create(file, false));
    }

    Journal m_journal;
    std::size_t m_series = 0;
    Seconds m_clock{};
    std::mt19937 m_random{1};
    std::exponential_distribution<double> m_jitter{30};
};

} // namespace

QString writeSweep(const std::string& file, const MadeRun& made) {
    RunWriter writer(file, 2, made.settings, made.day);
    writer.add(Annotated{{.name = made.name}});
    for (const bool latency : {true, false})
        writer.addSeries(latency, 1, 2, valueOrThrow(parseSizes("1..4M")), made.nanoseconds, 4, 200);
    writer.finish();
    return QString::fromStdString(file);
}

QString writeMatrix(const std::string& file, int nodes, int stride, double slowness) {
    Settings settings;
    valueOrThrow(settings.set(key::require, "median<3us"));
    RunWriter writer(file, nodes, stride == 1 ? settings : Settings());
    for (int from = 1, pair = 0; from <= nodes; ++from)
        for (int to = from + 1; to <= nodes; ++to)
            if (pair++ % stride == 0)
                writer.addSeries(true, from, to, {Bytes{8}}, from == 2 || to == 2 ? 2000 * slowness : 2000, 1,
                                 100);
    writer.finish();
    return QString::fromStdString(file);
}

} // namespace rdmascope::test
