// The distribution of one message size.
#include "app/gui/charts/runplots.h"

#include "app/gui/theme/plaintext.h"
#include "core/analysis/figures.h"
#include "core/analysis/wording.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

constexpr std::size_t distributionBins = 200;

// Bins of equal width on a logarithmic axis, from the fastest sample to the slowest.
class Binning {
public:
    explicit Binning(const std::vector<TracedPoint>& all) {
        double low = INFINITY;
        double high = 1;
        for (const auto& measured : all) {
            low = std::min(low, std::max(measured.point->histogram.min.count(), 1.0));
            high = std::max(high, measured.point->histogram.max.count());
        }
        m_low = std::log(low);
        // Bins narrower than a few of the histogram's own would draw its grain.
        m_width = std::max((std::log(high) - m_low) / distributionBins, 0.004);
    }

    // Bin 0 and the last one stay empty, so that a curve begins and ends on the axis.
    std::vector<std::uint64_t> counts(const Histogram& histogram) const {
        std::vector<std::uint64_t> found(distributionBins + 3);
        for (const auto& bin : histogram.bins) {
            const double place = (std::log(std::max(bin.middle().count(), 1.0)) - m_low) / m_width;
            found[1 + static_cast<std::size_t>(std::clamp<double>(place, 0, distributionBins))] += bin.count;
        }
        while (found.size() > 2 && found[found.size() - 2] == 0) found.pop_back();
        return found;
    }

    double upperEdge(std::size_t bin) const { return std::exp(m_low + static_cast<double>(bin) * m_width); }

private:
    double m_low = 0;
    double m_width = 0;
};

template <class Fill>
Plot distributionPlot(const std::vector<Trace>& traces, Bytes size, Plot plot, Fill fill) {
    const auto all = measuredAt(traces, size, true);
    const Binning binning(all);
    std::vector<Definition> definitions;
    for (const auto& [trace, point] : all) {
        auto& curve = plot.curves.emplace_back(curveOf(*trace));
        curve.markers = false;
        curve.label += qt(fewSamplesNote(point->fewSamples()));
        fill(curve, point->histogram, binning);
        definitions.push_back(trace->series->step.definition);
    }
    plot.x = {.title = "Latency", .quantity = Quantity::Time, .logarithmic = true};
    plot.subtitle =
        qt(formatBytes(size)) + (all.empty() ? "" : " · ") + nameDefinitions(plot.curves, definitions);
    plot.emptyText =
        all.empty() ? "No latency samples at this size. Bandwidth tests and other tools' files have none."
                    : "There are too few samples to show a tail.";
    return plot;
}

} // namespace

Plot histogramPlot(const std::vector<Trace>& traces, Bytes size) {
    return distributionPlot(
        traces, size, {.title = "Histogram", .y = {.title = "share of samples", .quantity = Quantity::Share}},
        [](Curve& curve, const Histogram& histogram, const Binning& binning) {
            const auto counts = binning.counts(histogram);
            for (std::size_t bin = 0; bin < counts.size(); ++bin) {
                const double share = static_cast<double>(counts[bin]) / static_cast<double>(histogram.count);
                curve.samples.push_back(
                    {.x = binning.upperEdge(bin),
                     .y = share,
                     .band = Range{0, share},
                     .note = qt(formatCount(counts[bin]) + " of " + formatCount(histogram.count))});
            }
        });
}

Plot tailPlot(const std::vector<Trace>& traces, Bytes size) {
    constexpr double last = 0.99999;
    const Axis y{.title = "share at or below", .quantity = Quantity::Percentile, .range = Range{0, last}};
    return distributionPlot(
        traces, size, {.title = "Tail", .y = y},
        [&](Curve& curve, const Histogram& histogram, const Binning& binning) {
            const auto counts = binning.counts(histogram);
            std::uint64_t seen = 0;
            for (std::size_t bin = 0; bin < counts.size(); ++bin) {
                seen += counts[bin];
                const double share = static_cast<double>(seen) / static_cast<double>(histogram.count);
                if (share > last || !histogram.supports(share)) break;
                curve.samples.push_back({.x = binning.upperEdge(bin),
                                         .y = share,
                                         .note = qt(formatCount(histogram.count - seen)) + " slower"});
            }
        });
}

} // namespace rdmascope
