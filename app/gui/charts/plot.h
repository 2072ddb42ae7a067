// What a chart shows, as plain data. It holds no colours, so one plot serves every theme and the reports.
#pragma once

#include <QStringList>

#include <optional>
#include <vector>

namespace rdmascope {

// What an axis's numbers are, which decides its ticks and units.
enum class Quantity {
    Size,       // bytes; 0 has a place of its own on a logarithmic axis
    Time,       // nanoseconds
    BitRate,    // bytes a second, shown as Gb/s
    ByteRate,   // bytes a second, shown as GB/s
    PerSecond,  // messages a second
    Elapsed,    // seconds
    Date,       // seconds since 1970, shown in UTC
    Clock,      // the same, to the millisecond
    Number,     // without a unit
    Named,      // a place among the axis's names
    Share,      // from 0 to 1
    Percentile, // from 0 to below 1, with a step for each further nine
    Ratio,      // "1.25×"
};

QString formatQuantity(Quantity quantity, double value);
QString formatUtc(double secondsSince1970, const QString& format);

struct Range {
    double low = 0;
    double high = 0;
    bool operator==(const Range&) const = default;
};

struct Axis {
    QString title;
    Quantity quantity = Quantity::Size;
    bool logarithmic = false;
    std::optional<Range> range; // nothing to fit the curves
    QStringList names;
    bool operator==(const Axis&) const = default;
};

QString formatValue(const Axis& axis, double value);

struct Sample {
    double x = 0;
    double y = 0;
    std::optional<Range> band;     // shaded along the curve
    std::optional<Range> interval; // an error bar
    QString note;                  // beside the value in the read-out: "p99 1.19 µs"
    bool fewSamples = false;       // drawn hollow
    std::optional<Range> box;      // the middle half of what it stands for
    QString story;                 // for a click on it
    bool operator==(const Sample&) const = default;
};

struct Curve {
    QString label;
    int colour = 0; // for Colours::series
    Qt::PenStyle style = Qt::SolidLine;
    bool markers = true;
    bool emphasised = false;     // among many curves, only such a one keeps its band and error bars
    int id = -1;                 // the caller's own, which a click on the curve gives back
    std::vector<Sample> samples; // ascending by x
    QString subject;             // what was measured; curves that share it are repeats
    bool hidden = false;         // by the user: it has no samples, and stays in the read-out
    bool joined = true;          // by a line
    bool operator==(const Curve&) const = default;
};

// A horizontal line, such as the link's ceiling or a ratio of 1.
struct Level {
    double y = 0;
    QString label;
    bool isPassMark = false;
    bool operator==(const Level&) const = default;
};

// A place on the horizontal axis, such as the size at which the transport changes its ways.
struct Landmark {
    double x = 0;
    QString label;
    bool operator==(const Landmark&) const = default;
};

// Of a heat map.
struct HeatCell {
    Range x;
    Range y;
    double heat = 0; // from 0 to 1
    QString label;   // with one, the cell's heat is how bad its figure is; without, how many samples it holds
    bool operator==(const HeatCell&) const = default;
};

// A strip below the plot, darker where a counter rose faster.
struct Lane {
    QString label;
    std::vector<HeatCell> spans;
    bool operator==(const Lane&) const = default;
};

struct Plot {
    QString title;
    QString subtitle; // what is drawn: "median, band to p99"
    Axis x;
    Axis y;
    std::vector<Curve> curves;
    std::vector<Level> levels;
    std::vector<Landmark> landmarks;
    QString emptyText; // shown while there is no sample
    std::vector<HeatCell> cells;
    std::vector<Lane> lanes;

    bool empty() const;
    bool operator==(const Plot&) const = default;
};

// The sample that stands for this x: of that very size, or else the nearest within the curve's reach.
const Sample* sampleAt(const Curve& curve, const Axis& axis, double x);

} // namespace rdmascope
