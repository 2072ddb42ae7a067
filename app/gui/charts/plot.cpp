#include "app/gui/charts/plot.h"

#include "app/gui/theme/plaintext.h"
#include "core/base/units.h"

#include <QDateTime>
#include <QTimeZone>

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

QString formatElapsed(double seconds) {
    if (seconds < 120) return QString::number(seconds, 'g', 4) + " s";
    const auto whole = std::llround(seconds);
    const auto part = [](long long count, const char* unit) {
        return count == 0 ? QString() : QString::number(count) + unit;
    };
    return (part(whole / 3600, " h ") + part(whole / 60 % 60, " min ") + part(whole % 60, " s")).trimmed();
}

QString formatPercentile(double fraction) {
    const int nines = static_cast<int>(-std::log10(std::max(1 - fraction, 1e-9)) + 1e-6);
    return QString::number(fraction * 100, 'g', std::max(3, nines + 2)) + "%";
}

} // namespace

QString formatUtc(double secondsSince1970, const QString& format) {
    return QDateTime::fromMSecsSinceEpoch(std::llround(secondsSince1970 * 1000), QTimeZone::utc())
        .toString(format);
}

QString formatQuantity(Quantity quantity, double value) {
    switch (quantity) {
    case Quantity::Size:
        return qt(formatBytes(Bytes{static_cast<std::uint64_t>(std::llround(value))}));
    case Quantity::Time:
        return qt(formatTime(Nanoseconds(value)));
    case Quantity::BitRate:
        return qt(formatRate(Rate{value}, RateUnit::Bits));
    case Quantity::ByteRate:
        return qt(formatRate(Rate{value}, RateUnit::Bytes));
    case Quantity::PerSecond:
        return qt(formatPerSecond(value));
    case Quantity::Elapsed:
        return formatElapsed(value);
    case Quantity::Date:
        return formatUtc(value, "yyyy-MM-dd HH:mm");
    case Quantity::Clock:
        return formatUtc(value, "HH:mm:ss.zzz");
    case Quantity::Number:
    case Quantity::Named:
        return QString::number(value, 'g', 9);
    case Quantity::Share:
        return (value > 0 && value < 1e-5 ? "under 0.001" : QString::number(value * 100, 'g', 3)) + "%";
    case Quantity::Percentile:
        return formatPercentile(value);
    case Quantity::Ratio:
        break;
    }
    return QString::number(value, 'f', value < 0.1 ? 3 : 2) + "×";
}

QString formatValue(const Axis& axis, double value) {
    return axis.quantity == Quantity::Named ? axis.names.value(std::lround(value))
                                            : formatQuantity(axis.quantity, value);
}

bool Plot::empty() const {
    return cells.empty() &&
           std::ranges::all_of(curves, [](const Curve& curve) { return curve.samples.empty(); });
}

const Sample* sampleAt(const Curve& curve, const Axis& axis, double x) {
    const auto after = std::ranges::lower_bound(curve.samples, x, {}, &Sample::x);
    if (after == curve.samples.end()) return nullptr;
    if (after->x == x) return &*after;
    if (axis.quantity == Quantity::Size || !curve.joined || after == curve.samples.begin()) return nullptr;
    const auto before = std::prev(after);
    return x - before->x < after->x - x ? &*before : &*after;
}

} // namespace rdmascope
