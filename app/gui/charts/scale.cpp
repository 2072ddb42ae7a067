#include "app/gui/charts/scale.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

constexpr double secondsInADay = 86400;

bool doubles(const Axis& axis) {
    return axis.logarithmic && (axis.quantity == Quantity::Size || axis.quantity == Quantity::Number);
}

class Extent {
public:
    explicit Extent(const Axis& axis) : m_axis(axis) {}

    void add(double value) {
        if (!canShow(m_axis, value)) return;
        const double position = positionOf(m_axis, value);
        m_range = m_range ? Range{std::min(m_range->low, position), std::max(m_range->high, position)}
                          : Range{position, position};
    }

    void add(const std::optional<Range>& range) {
        if (!range) return;
        add(range->low);
        add(range->high);
    }

    Range padded(double share, double leastLogarithmicSpan) const {
        if (!m_range) return {0, 1};
        const auto [low, high] = *m_range;
        if (m_axis.quantity == Quantity::Date) {
            const double margin = std::max((high - low) * share, 5.0);
            return {low - margin, high + margin};
        }
        if (m_axis.quantity == Quantity::Named) return {-0.5, static_cast<double>(m_axis.names.size()) - 0.5};
        if (m_axis.quantity == Quantity::Clock ||
            (m_axis.quantity == Quantity::Number && !m_axis.logarithmic)) {
            const double margin = high > low ? (high - low) * share : 0.5;
            return {low - margin, high + margin};
        }
        if (!m_axis.logarithmic && m_axis.quantity != Quantity::Percentile)
            return {std::min(low, 0.0), high > 0 ? high * (1 + share) : 1};
        const double room = std::max((high - low) * share, (leastLogarithmicSpan - (high - low)) / 2);
        return {m_axis.quantity == Quantity::Percentile ? 0 : low - room, high + room};
    }

private:
    const Axis& m_axis;
    std::optional<Range> m_range;
};

std::vector<double> multiples(Range range, double step) {
    std::vector<double> values;
    for (auto n = std::llround(std::ceil(range.low / step)); static_cast<double>(n) * step <= range.high; ++n)
        values.push_back(static_cast<double>(n) * step);
    return values;
}

double roundStep(double least) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5})
        if (decade * factor >= least) return decade * factor;
    return decade * 10;
}

double clockStep(double least) {
    if (least > secondsInADay) return secondsInADay * roundStep(least / secondsInADay);
    if (least > 10)
        for (const double step : {15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400})
            if (step >= least) return step;
    return roundStep(least);
}

std::vector<double> roundLogarithmicValues(Range range, int most) {
    const double decades = std::log10(range.high / range.low);
    if (decades < 0.8) return multiples(range, roundStep((range.high - range.low) / most));
    std::vector factors{1.0};
    if (decades * 2 <= most) factors = {1, 3};
    if (decades * 3 <= most) factors = {1, 2, 5};
    std::vector<double> values;
    for (const double exponent :
         multiples({std::log10(range.low) - 1, std::log10(range.high)}, std::ceil(decades / most)))
        for (const double factor : factors)
            if (const double value = factor * std::pow(10, exponent);
                value >= range.low && value <= range.high)
                values.push_back(value);
    return values;
}

std::vector<double> tickValues(const Axis& axis, Range positions, int most) {
    const double least = (positions.high - positions.low) / most;
    std::vector<double> values;
    if (axis.quantity == Quantity::Named) return multiples(positions, std::ceil(least));
    if (axis.quantity == Quantity::Percentile || doubles(axis)) {
        for (const double position :
             multiples({std::max(positions.low, -1.0), positions.high}, std::ceil(least)))
            values.push_back(valueAt(axis, position));
        return values;
    }
    // Ticks are round in the unit that is shown.
    const double unit = axis.quantity == Quantity::BitRate ? 8 : 1;
    const Range range{valueAt(axis, positions.low) * unit, valueAt(axis, positions.high) * unit};
    if (axis.logarithmic)
        values = roundLogarithmicValues(range, most);
    else if (axis.quantity == Quantity::Elapsed || axis.quantity == Quantity::Date)
        values = multiples(range, clockStep(least));
    else if (axis.quantity == Quantity::Clock)
        values = multiples(range, clockStep(std::max(least * 1.5, 0.001))); // its labels are wide
    else if (axis.quantity == Quantity::Number)
        values = multiples(range, roundStep(std::max(least, 1.0)));
    else if (axis.quantity == Quantity::Size)
        values = multiples(range, std::exp2(std::ceil(std::log2(std::max(least, 1.0)))));
    else
        values = multiples(range, roundStep(least * unit));
    for (auto& value : values) value /= unit;
    return values;
}

QString tickLabel(const Axis& axis, double value) {
    static const QRegularExpression idleZeros(R"(\.0+(?!\d)|(\.\d*[1-9])0+(?!\d))");
    if (axis.quantity == Quantity::Named) return formatValue(axis, value);
    if (axis.quantity != Quantity::Date)
        return formatQuantity(axis.quantity, value).replace(idleZeros, "\\1");
    if (std::fmod(value, secondsInADay) == 0) return formatUtc(value, "d MMM");
    return formatUtc(value, std::fmod(value, 60) == 0 ? "HH:mm" : "HH:mm:ss");
}

} // namespace

double positionOf(const Axis& axis, double value) {
    if (axis.quantity == Quantity::Percentile) return -std::log10(1 - value);
    if (!axis.logarithmic) return value;
    if (axis.quantity == Quantity::Size) return value < 1 ? -1 : std::log2(value);
    if (doubles(axis)) return std::log2(value);
    return std::log10(value);
}

double valueAt(const Axis& axis, double position) {
    if (axis.quantity == Quantity::Percentile) return 1 - std::pow(10, -position);
    if (!axis.logarithmic) return position;
    if (axis.quantity == Quantity::Size) return position < -0.5 ? 0 : std::exp2(position);
    if (doubles(axis)) return std::exp2(position);
    return std::pow(10, position);
}

bool canShow(const Axis& axis, double value) {
    // The bound keeps a file's absurd figure from overflowing the arithmetic of ticks.
    return std::abs(value) < 1e18 && std::abs(positionOf(axis, value)) < (axis.logarithmic ? 60 : 1e18);
}

Range fitX(const std::vector<const Plot*>& plots) {
    Extent extent(plots.front()->x);
    for (const auto* plot : plots) {
        extent.add(plot->x.range);
        if (plot->x.range) continue;
        for (const auto& cell : plot->cells) extent.add(cell.x);
        for (const auto& curve : plot->curves)
            for (const auto& sample : curve.samples) extent.add(sample.x);
    }
    return extent.padded(0.02, plots.front()->x.quantity == Quantity::Size ? 2.2 : 0.1);
}

Range fitY(const std::vector<const Plot*>& plots, Range xPositions) {
    Extent extent(plots.front()->y);
    for (const auto* plot : plots) {
        extent.add(plot->y.range);
        if (plot->y.range) continue;
        for (const auto& cell : plot->cells) extent.add(cell.y);
        for (const auto& level : plot->levels) extent.add(level.y);
        for (const auto& curve : plot->curves)
            for (const auto& sample : curve.samples) {
                const double position = positionOf(plot->x, sample.x);
                if (position < xPositions.low || position > xPositions.high) continue;
                extent.add(sample.y);
                if (!showsSpread(*plot, curve)) continue;
                extent.add(sample.band);
                extent.add(sample.interval);
            }
    }
    return extent.padded(0.07, 0.2);
}

std::vector<Tick> ticksOf(const Axis& axis, Range positions, int most) {
    std::vector<Tick> ticks;
    for (const double value : tickValues(axis, positions, std::max(most, 2))) {
        const auto label = tickLabel(axis, value);
        if (ticks.empty() || ticks.back().label != label) ticks.push_back({positionOf(axis, value), label});
    }
    return ticks;
}

bool showsSpread(const Plot& plot, const Curve& curve) {
    return curve.emphasised || plot.curves.size() <= 4 || !curve.joined;
}

} // namespace rdmascope
