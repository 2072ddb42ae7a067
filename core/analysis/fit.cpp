#include "core/analysis/fit.h"

#include "core/analysis/figures.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace rdmascope {
namespace {

constexpr std::size_t shortestStretch = 3;
constexpr std::size_t mostStretches = 4;
constexpr std::size_t mostSizes = 64; // a finer sweep is thinned out
// A further stretch must take this much off the sum of squared relative errors.
constexpr double costOfAStretch = 0.08;

struct Timed {
    double bytes;
    double nanoseconds;
};

struct Line {
    double startUp = 0;
    double perByte = 0;
    double squaredErrors = 0;
};

// Least squares of the relative errors, so that small messages count as much as large ones.
Line lineThrough(std::span<const Timed> points) {
    double weights = 0, meanX = 0, meanY = 0, xx = 0, xy = 0;
    for (const auto& [x, y] : points) {
        weights += 1 / (y * y);
        meanX += x / (y * y);
        meanY += 1 / y;
    }
    meanX /= weights;
    meanY /= weights;
    for (const auto& [x, y] : points) {
        xx += (x - meanX) * (x - meanX) / (y * y);
        xy += (x - meanX) * (y - meanY) / (y * y);
    }
    Line line{.perByte = std::max(xy / xx, 0.0)};
    line.startUp = meanY - line.perByte * meanX;
    for (const auto& [x, y] : points)
        line.squaredErrors += std::pow((line.startUp + line.perByte * x) / y - 1, 2);
    return line;
}

FitStretch stretchOf(std::span<const Timed> points) {
    constexpr double showsFrom = 0.2; // a term's share of the time, where it is largest
    const auto line = lineThrough(points);
    const auto &first = points.front(), &last = points.back();
    FitStretch stretch{.first = {static_cast<std::uint64_t>(first.bytes)},
                       .last = {static_cast<std::uint64_t>(last.bytes)},
                       .error = std::sqrt(line.squaredErrors / static_cast<double>(points.size()))};
    if (line.startUp >= showsFrom * first.nanoseconds) stretch.startUp = Nanoseconds(line.startUp);
    if (line.perByte * last.bytes >= showsFrom * last.nanoseconds) stretch.rate = Rate{1e9 / line.perByte};
    return stretch;
}

// Where each stretch begins, and then the end.
std::vector<std::size_t> bestBounds(std::span<const Timed> points) {
    struct Split {
        double cost = INFINITY;
        std::vector<std::size_t> bounds;
    };
    std::vector<Split> upTo(points.size() + 1); // the best split of the first so many points
    upTo.front() = {0, {0}};
    for (std::size_t end = shortestStretch; end <= points.size(); ++end)
        for (std::size_t start = 0; start + shortestStretch <= end; ++start) {
            const double cost = upTo[start].cost + costOfAStretch +
                                lineThrough(points.subspan(start, end - start)).squaredErrors;
            if (!(cost < upTo[end].cost) || upTo[start].bounds.size() > mostStretches) continue;
            upTo[end] = {cost, upTo[start].bounds};
            upTo[end].bounds.push_back(end);
        }
    return upTo.back().bounds;
}

// Nothing unless the rate has levelled off, since a sweep that ends sooner has not shown its peak.
std::optional<Bytes> halfPeakOf(std::span<const Timed> points) {
    const auto rateOf = [](const Timed& point) { return point.bytes / point.nanoseconds; };
    const double half = rateOf(std::ranges::max(points, {}, rateOf)) / 2;
    const auto above =
        std::ranges::find_if(points, [&](const Timed& point) { return rateOf(point) >= half; });
    if (above == points.begin() || above->bytes * 4 > points.back().bytes) return std::nullopt;
    const auto& below = *std::prev(above);
    const double share = (half - rateOf(below)) / (rateOf(*above) - rateOf(below));
    const double bytes = std::lerp(below.bytes, above->bytes, share);
    const double grain = std::max(std::exp2(std::floor(std::log2(bytes)) - 3), 1.0);
    return Bytes{static_cast<std::uint64_t>(std::round(bytes / grain) * grain)};
}

std::vector<Timed> timesOf(const Series& series) {
    std::vector<Timed> times;
    const auto stride = series.points.size() / (mostSizes + 1) + 1;
    for (std::size_t index = 0; index < series.points.size(); index += stride) {
        const auto& point = series.points[index];
        const auto bytes = static_cast<double>(point.bytes.count);
        const double time = series.step.isLatency()
                                ? typicalLatency(point).value_or(Nanoseconds{}).count()
                                : 1e9 * bytes / point.rate().value_or(Rate{}).bytesPerSecond;
        if (time > 0 && std::isfinite(time)) times.push_back({bytes, time});
    }
    return times;
}

} // namespace

std::optional<SweepFit> fitOf(const Series& series) {
    constexpr std::size_t fewestSizes = 4;
    if (!hasEnded(series.status) || involvesLoad(series.step.purpose) ||
        series.step.definition == Definition::RoundTripFromDue)
        return std::nullopt;
    const auto times = timesOf(series);
    if (times.size() < fewestSizes) return std::nullopt;
    const auto bounds = bestBounds(times);
    if (bounds.empty()) return std::nullopt;
    SweepFit fit{.halfPeak = halfPeakOf(times)};
    for (std::size_t index = 1; index < bounds.size(); ++index)
        fit.stretches.push_back(
            stretchOf(std::span(times).subspan(bounds[index - 1], bounds[index] - bounds[index - 1])));
    return fit;
}

} // namespace rdmascope
