// Which charts and drawings a report has.
#include "core/report/sections.h"

#include "core/analysis/path.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

using Kind = block::Figure::Kind;
using SeriesFilter = std::function<bool(const Series&)>;

constexpr std::size_t mostCurvesTogether = 4;

block::Figure figureOf(const Report& report, Kind kind, const SeriesFilter& wanted) {
    block::Figure figure{.kind = kind};
    for (const auto& subject : report.subjects) {
        auto& chosen = figure.series.emplace_back();
        for (const auto index : subject.series)
            if (chosen.size() < mostSeriesInFull && !subject.seriesAt(index).points.empty() &&
                wanted(subject.seriesAt(index)))
                chosen.push_back(index);
    }
    return figure;
}

std::vector<const Series*> seriesIn(const Report& report, const block::Figure& figure) {
    std::vector<const Series*> all;
    for (std::size_t subject = 0; subject < figure.series.size(); ++subject)
        for (const auto index : figure.series[subject])
            all.push_back(&report.subjects[subject].seriesAt(index));
    return all;
}

void addRatio(Report& report, const block::Figure& curves) {
    if (!report.comparison) return;
    block::Figure figure{.kind = Kind::Ratio, .series = curves.series};
    const auto& pairings = report.comparison->pairings;
    for (std::size_t index = 0; index < pairings.size(); ++index)
        if (std::ranges::count(curves.series[pairings[index].subject], pairings[index].series) != 0 &&
            !pairings[index].ratio.points.empty())
            figure.pairings.push_back(index);
    if (!figure.pairings.empty()) report.blocks.emplace_back(std::move(figure));
}

// At the smallest size of which every curve has samples.
void addDistribution(Report& report, block::Figure figure) {
    const auto all = seriesIn(report, figure);
    for (const auto& point : all.front()->points)
        if (std::ranges::all_of(all, [&](const Series* series) {
                return series->pointAt(point.bytes) && series->pointAt(point.bytes)->histogram.supports(0.9);
            })) {
            figure.kind = Kind::Distribution;
            figure.size = point.bytes;
            report.blocks.emplace_back(std::move(figure));
            return;
        }
}

void addCurves(Report& report, Kind kind, bool hasMatrix) {
    const auto ofKind = [&](const Series& series) {
        return series.step.isLatency() == (kind == Kind::Latency) && series.step.purpose != Purpose::Retest &&
               (!hasMatrix || series.points.size() > 1);
    };
    std::vector figures{figureOf(report, kind, ofKind)};
    const auto all = seriesIn(report, figures.front());
    if (all.empty()) return;
    if (all.size() > mostCurvesTogether) {
        figures.clear();
        std::set<std::string> done;
        for (const auto& subject : report.subjects)
            for (const auto index : subject.series)
                if (const auto& first = subject.seriesAt(index);
                    !first.points.empty() && ofKind(first) && done.insert(first.step.test).second)
                    figures.push_back(figureOf(report, kind, [&](const Series& series) {
                        return ofKind(series) && series.step.test == first.step.test;
                    }));
    }
    for (auto& figure : figures) {
        if (std::ranges::any_of(figure.series,
                                [](const auto& chosen) { return chosen.size() == mostSeriesInFull; }))
            figure.caption = fmt::format("At most {} series of each run are drawn.", mostSeriesInFull);
        report.blocks.emplace_back(figure);
        addRatio(report, figure);
        if (kind == Kind::Latency) addDistribution(report, figure);
    }
}

// One drawing for each way through the hardware that a subject took, up to a few.
void addPaths(Report& report, std::size_t place) {
    constexpr std::size_t mostPaths = 3;
    const auto& subject = report.subjects[place];
    std::set<std::string> drawn;
    for (const auto index : subject.series) {
        const auto& series = subject.seriesAt(index);
        const auto path = observedPath(*subject.run, series);
        if (series.step.ends.empty() || drawn.size() == mostPaths ||
            !drawn.insert(fmt::format("{} {} {}", nameOf(path.transport), path.device, path.netdev)).second)
            continue;
        block::Figure figure{.kind = Kind::Path,
                             .series = std::vector<std::vector<std::size_t>>(report.subjects.size())};
        figure.series[place] = {index};
        figure.caption =
            fmt::format("{}{}. Asked: {}. Observed: {}.", subjectPrefix(report, subject), series.step.test,
                        describeAsked(series), describeObserved(*subject.run, series));
        report.blocks.emplace_back(std::move(figure));
    }
}

std::string describeAdapters(const Inventory& node) {
    std::vector<std::string> lines;
    for (const auto& device : node.devices)
        for (const auto& port : device.ports)
            lines.push_back(
                describe(device, port) + (device.model.empty() ? "" : " · " + device.model) +
                (device.firmware.empty() || device.software ? "" : " · firmware " + device.firmware));
    return lines.empty() ? "none" : join(lines, "; ");
}

// Nodes that are alike share a row, so that the odd one stands out.
void addNodes(Report& report) {
    std::map<std::vector<std::string>, std::vector<std::string>> kinds;
    for (const auto& run : report.runs)
        for (const auto& node : run->nodes) {
            const auto mpi = node.mpi && !node.mpi->version.empty() ? "Open MPI " + node.mpi->version : "";
            kinds[{fmt::format("{}, {} CPUs, {}", node.cpuModel.empty() ? "unknown model" : node.cpuModel,
                               node.cpus.size(), node.architecture),
                   join(split(fmt::format("{}\nkernel {}\n{}", node.system, node.kernel, mpi), "\n")),
                   describeAdapters(node)}]
                .push_back(runPrefix(report, *run) + node.node);
        }
    block::Table table{.header = {"Nodes", "Processor", "Software", "RDMA ports"}};
    for (auto& [facts, nodes] : kinds) {
        constexpr std::size_t mostNames = 12;
        if (const auto count = nodes.size(); count > mostNames) {
            nodes.resize(mostNames);
            nodes.back() = fmt::format("and {} more", count - mostNames + 1);
        }
        table.add({join(nodes), facts[0], facts[1], facts[2]});
    }
    addCapped(report, std::move(table), 40);
}

} // namespace

void addCharts(Report& report) {
    report.blocks.emplace_back(block::Heading{"Charts"});
    bool hasMatrix = false;
    for (const auto& run : report.runs)
        for (auto& matrix : matricesOf(*run)) {
            hasMatrix = true;
            report.blocks.emplace_back(block::Figure{
                .kind = Kind::HeatMap,
                .matrix = std::make_shared<const Matrix>(std::move(matrix)),
                .caption = report.runs.size() == 1 ? "" : runPrefix(report, *run) + runTitle(*run)});
        }
    addCurves(report, Kind::Latency, hasMatrix);
    addCurves(report, Kind::Bandwidth, hasMatrix);
    if (std::holds_alternative<block::Heading>(report.blocks.back())) report.blocks.pop_back();
}

void addTopology(Report& report) {
    constexpr std::size_t mostSubjectsDrawn = 6;
    if (std::ranges::all_of(report.runs, [](const auto& run) { return run->nodes.empty(); })) return;
    report.blocks.emplace_back(block::Heading{"Topology"});
    std::set<const Run*> drawn;
    for (std::size_t place = 0; place < std::min(report.subjects.size(), mostSubjectsDrawn); ++place) {
        addPaths(report, place);
        const auto& subject = report.subjects[place];
        if ((subject.run->nodes.size() <= 2 && subject.run->fabric.empty()) || subject.series.empty() ||
            !drawn.insert(subject.run).second)
            continue;
        block::Figure figure{.kind = Kind::Fabric,
                             .series = std::vector<std::vector<std::size_t>>(report.subjects.size())};
        figure.series[place] = {subject.series.front()};
        report.blocks.emplace_back(std::move(figure));
    }
    addNodes(report);
}

} // namespace rdmascope
