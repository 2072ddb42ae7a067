#include "core/analysis/verdict.h"

#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/seriesview.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

// Small messages, half a round trip, over one or two switches: from OSU and perftest results that sites and
// vendors have published.
struct LatencyBand {
    std::string_view fabric;
    double least; // µs
    double most;
};

std::optional<LatencyBand> bandOf(const SeriesView& view) {
    if (view.sides.empty() || view.onOneHost() || view.sides[0].isSoftware()) return std::nullopt;
    const auto& side = view.sides[0];
    if (view.transport() == Transport::Tcp) return LatencyBand{"TCP", 10, 50};
    if (!side.port || side.device->iwarp) return std::nullopt;
    if (side.port->linkLayer == LinkLayer::InfiniBand) return LatencyBand{"InfiniBand", 0.9, 2};
    return LatencyBand{"RoCE", 1.3, 2.7};
}

std::string latencyVerdict(const SeriesView& view, const Point& point) {
    const auto latency = *typicalLatency(point);
    const auto figure = formatTime(latency) + fewSamplesNote(point);
    const auto band = bandOf(view);
    if (!band || !view.isPair() || view.step.definition != Definition::HalfRoundTrip ||
        point.bytes > Bytes{64})
        return fmt::format("Latency is {}.", figure);
    if (band->fabric == "TCP")
        return fmt::format("Latency is {}; published figures for TCP start at about 10 µs.", figure);
    const double microseconds = latency.count() / 1000;
    const auto* standing = microseconds > band->most    ? "above"
                           : microseconds < band->least ? "better than"
                                                        : "within";
    return fmt::format("Latency of {} is {} the {} to {} µs published for {}.", figure, standing, band->least,
                       band->most, band->fabric);
}

std::string bandwidthVerdict(const SeriesView& view, const Point& point) {
    const auto rate = *point.rate();
    const auto ceiling = ceilingOf(view);
    const auto figure = formatRate(rate) + fewSamplesNote(point);
    if (!ceiling) return fmt::format("Bandwidth is {}.", figure);
    const double share = rate.bytesPerSecond / ceiling->rate.bytesPerSecond;
    return fmt::format("Bandwidth of {} is {} of what {} can carry{}.", figure, formatShare(share),
                       ceiling->hop, share < 0.9 ? "; healthy links reach 90% with large messages" : "");
}

std::string incastVerdict(const Run& run, const Series& series, Bytes size) {
    auto senders = incastSenders(run, series);
    const auto total = totalRate(senders, size);
    const auto shareOf = [&](const Series* one) {
        return totalRate({one}, size).bytesPerSecond / total.bytesPerSecond;
    };
    std::ranges::sort(senders, {}, shareOf);
    const bool few = std::ranges::any_of(senders, [&](const Series* sender) {
        const auto* point = sender->pointAt(size);
        return point && point->hasFewSamples();
    });
    const auto planned = std::ranges::count_if(run.series, [&](const Series& other) {
        return other.step.test == series.step.test && other.step.variant == series.step.variant;
    });
    const auto sent = fmt::format("{}{} senders put {}{} into {}", senders.size(),
                                  std::ssize(senders) < planned ? fmt::format(" of {}", planned) : "",
                                  formatRate(total), few ? " (from few samples)" : "", series.step.to());
    if (senders.size() == 1) return sent + ".";
    return fmt::format("{}, with shares from {} ({}) to {} ({}).", sent,
                       formatShare(shareOf(senders.front())), senders.front()->step.from(),
                       formatShare(shareOf(senders.back())), senders.back()->step.from());
}

struct Representative {
    const Series* series = nullptr;
    const Point* point = nullptr;
};

// Of a matrix the middle pair stands for all; of anything else the first series with a figure.
Representative representativeOf(const Run& run, const std::vector<Matrix>& matrices, bool latency) {
    for (const auto& matrix : matrices) {
        if (matrix.isLatency != latency) continue;
        const auto summary = summaryOf(matrix);
        if (summary.measured.empty()) continue;
        const auto& series = run.series[summary.middle().valueSeries];
        return {&series, judgedPoint(series)};
    }
    for (const auto& series : run.series) {
        const auto& step = series.step;
        if (step.purpose != Purpose::Measure || step.isLatency() != latency || isUnidentified(series))
            continue;
        if (const auto* point = leadingPoint(series)) return {&series, point};
    }
    return {};
}

// Of the test that lacks most.
std::string unmeasuredPairs(const std::vector<Matrix>& matrices) {
    std::ptrdiff_t most = 0;
    std::string sentence;
    for (const auto& matrix : matrices) {
        const auto count =
            std::ssize(matrix.missing) +
            std::ranges::count_if(matrix.cells, [](const MatrixCell& cell) { return !cell.value; });
        if (count <= most) continue;
        most = count;
        sentence = fmt::format("{} of {} pairs {} not measured in {}.", formatCount(count),
                               formatCount(matrix.pairCount()), count == 1 ? "was" : "were", matrix.test);
    }
    return sentence;
}

std::string loadVerdict(const Run& run) {
    const auto loaded = std::ranges::find_if(run.series, [](const Series& series) {
        return series.step.purpose == Purpose::UnderLoad && leadingPoint(series);
    });
    const auto* twin = loaded == run.series.end() ? nullptr : idleTwin(run, *loaded);
    if (!twin || !leadingPoint(*twin)) return {};
    const auto& point = *leadingPoint(*loaded);
    const auto busy = *typicalLatency(point);
    return fmt::format("Under load latency is {}{}, {:.1f}× the idle figure.", formatTime(busy),
                       fewSamplesNote(point), busy / *typicalLatency(*leadingPoint(*twin)));
}

std::string caveat(const SeriesView& view) {
    if (view.sides.empty())
        return "The file does not say which path these took, so nothing is held against them.";
    const auto& side = view.sides[0];
    if (view.onOneHost())
        return "Both ends are on one machine, so no link or published figure applies. Figures are for host "
               "memory.";
    if (side.device && side.isSoftware())
        return "This is software RDMA, so no link rate or published figure applies. Figures are for host "
               "memory.";
    if (side.isSoftware())
        return "The interface is virtual, so no link rate or published figure applies. Figures are for host "
               "memory.";
    return "Figures are for host memory, not GPU memory.";
}

} // namespace

std::string verdictOf(const Run& run, const std::vector<Matrix>& matrices) {
    const auto latency = representativeOf(run, matrices, true);
    const auto bandwidth = representativeOf(run, matrices, false);
    if (!latency.series && !bandwidth.series) return {};
    const bool incast = bandwidth.series && isIncast(run, bandwidth.series->step);
    std::vector<std::string> sentences;
    if (run.status != Status::Running) sentences.push_back(unmeasuredPairs(matrices));
    if (!matrices.empty() && !incast) sentences.emplace_back("For the median pair:");
    if (latency.series) sentences.push_back(latencyVerdict(SeriesView(run, *latency.series), *latency.point));
    sentences.push_back(loadVerdict(run));
    if (incast)
        sentences.push_back(incastVerdict(run, *bandwidth.series, leadingPoint(*bandwidth.series)->bytes));
    else if (bandwidth.series)
        sentences.push_back(bandwidthVerdict(SeriesView(run, *bandwidth.series), *bandwidth.point));
    sentences.push_back(caveat(SeriesView(run, latency.series ? *latency.series : *bandwidth.series)));
    std::erase(sentences, "");
    return join(sentences, " ");
}

} // namespace rdmascope
