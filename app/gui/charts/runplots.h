// The plots of measured series, for the window, comparisons and reports alike.
#pragma once

#include "app/gui/charts/plot.h"
#include "core/model/run.h"

namespace rdmascope {

// A series, and how to draw it. It points into its run.
struct Trace {
    const Run* run = nullptr;
    const Series* series = nullptr;
    QString label;
    int colour = 0;
    Qt::PenStyle style = Qt::SolidLine;
    bool emphasised = false;
    int id = -1; // becomes its curves' id
};

struct RunToDraw {
    const Run* run = nullptr;
    QString name; // leads its labels where there are several runs
    int colour = 0;
    std::vector<SeriesId> series;
};

// A run keeps its colour, and its series differ in their dashes. Those of a lone run differ in colour
// instead. Ids count from 0.
std::vector<Trace> tracesOf(const std::vector<RunToDraw>& runs);

struct TracedPoint {
    const Trace* trace;
    const Point* point;
};

// Of those that we measured ourselves at that size.
std::vector<TracedPoint> measuredAt(const std::vector<Trace>& traces, Bytes size, bool latency);

// Another tool may print only a statistic of its own, which is then drawn under its own name.
Statistic drawnStatistic(const Series& series, Statistic wanted);

// Each takes those of the traces that suit it, and has no curve if none does.
Plot latencyPlot(const std::vector<Trace>& traces, Statistic statistic = Statistic::Median);
Plot bandwidthPlot(const std::vector<Trace>& traces, RateUnit unit = RateUnit::Bits);
Plot messageRatePlot(const std::vector<Trace>& traces);

// These two share their latency axis.
Plot histogramPlot(const std::vector<Trace>& traces, Bytes size);
Plot tailPlot(const std::vector<Trace>& traces, Bytes size);

// The emphasised series, or else the first, with its samples, outliers and lanes. A line follows that size.
Plot timelinePlot(const std::vector<Trace>& traces, Bytes size, RateUnit unit = RateUnit::Bits);

// Against one varied setting, a plot of latency and one of bandwidth. Against two, a heat map for each test.
std::vector<Plot> settingPlots(const Run& run, const std::vector<std::string>& settings,
                               std::optional<Bytes> size, RateUnit unit = RateUnit::Bits);

inline Quantity quantityOf(RateUnit unit) {
    return unit == RateUnit::Bits ? Quantity::BitRate : Quantity::ByteRate;
}

// Says in the subtitle what a hollow marker means, if the plot has one.
void explainHollowMarkers(Plot& plot);

// An empty curve that looks as the trace says.
Curve curveOf(const Trace& trace);

// "half round trip"; where the curves' definitions differ, each curve's label gains its own.
QString nameDefinitions(std::vector<Curve>& curves, const std::vector<Definition>& definitions);

} // namespace rdmascope
