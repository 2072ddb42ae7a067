#include "core/base/units.h"

#include "core/base/text.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>

namespace rdmascope {
namespace {

// Three significant digits, in the largest of the units (each 1000 times the last) that keeps it at 1 or
// more.
template <std::size_t Count>
std::string scaled(double value, const std::array<const char*, Count>& units) {
    std::size_t unit = 0;
    for (; std::abs(value) >= 999.5 && unit + 1 < Count; ++unit) value /= 1000;
    int decimals = 2;
    if (std::abs(value) >= 9.995) decimals = 1;
    if (std::abs(value) >= 99.95 || value == 0) decimals = 0;
    return fmt::format("{:.{}f} {}", value, decimals, units.at(unit));
}

struct Quantity {
    double number = 0;
    std::string_view unit;
};

std::optional<Quantity> parseQuantity(std::string_view text) {
    text = trim(text);
    const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const auto number = parseReal(text.substr(0, digits));
    if (!number) return std::nullopt;
    return Quantity{*number, trim(text.substr(digits))};
}

// The factor of a leading K, M, G or T, which is taken off the unit.
double takePrefix(std::string_view& unit, double base) {
    const auto place =
        unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(lowerCase(unit)[0]);
    if (place == std::string_view::npos) return 1;
    unit.remove_prefix(1);
    return std::pow(base, static_cast<double>(place + 1));
}

} // namespace

std::string formatBytes(Bytes size) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; size.count != 0 && size.count % 1024 == 0 && unit + 1 < units.size(); ++unit) size.count /= 1024;
    return fmt::format("{} {}", formatCount(size.count), units.at(unit));
}

std::string formatTime(Nanoseconds time) {
    return scaled(time.count(), std::array{"ns", "µs", "ms", "s"});
}

std::string formatRate(Rate rate, RateUnit unit) {
    if (unit == RateUnit::Bytes)
        return scaled(rate.bytesPerSecond, std::array{"B/s", "kB/s", "MB/s", "GB/s"});
    return scaled(rate.bytesPerSecond * 8, std::array{"b/s", "kb/s", "Mb/s", "Gb/s"});
}

std::string formatCount(std::uint64_t count) {
    if (count < 1000) return std::to_string(count);
    return fmt::format("{},{:03}", formatCount(count / 1000), count % 1000);
}

std::string formatPerSecond(double count) {
    return scaled(count, std::array{"/s", "k/s", "M/s", "G/s"});
}

std::string formatClockTime(Seconds since1970) {
    constexpr Seconds year9999{253e9};
    const auto time =
        std::chrono::round<std::chrono::microseconds>(std::clamp(since1970, Seconds(0), year9999));
    const auto whole = std::chrono::floor<std::chrono::seconds>(time);
    return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:06}Z", fmt::gmtime(whole.count()), (time - whole).count());
}

std::string formatDate(std::string_view isoTime) {
    std::string date(isoTime.substr(0, 19));
    std::ranges::replace(date, 'T', ' ');
    return date;
}

std::optional<Seconds> parseDate(const std::string& isoTime) {
    std::tm parts{};
    if (!strptime(isoTime.c_str(), "%Y-%m-%dT%H:%M:%S", &parts)) return std::nullopt;
    return Seconds(timegm(&parts));
}

std::optional<Bytes> parseBytes(std::string_view text) {
    auto quantity = parseQuantity(text);
    if (!quantity) return std::nullopt;
    const double count = quantity->number * takePrefix(quantity->unit, 1024);
    const auto rest = lowerCase(quantity->unit);
    if ((!rest.empty() && rest != "b" && rest != "ib") || count != std::floor(count) || count > 1e18)
        return std::nullopt;
    return Bytes{static_cast<std::uint64_t>(count)};
}

std::optional<Nanoseconds> parseTime(std::string_view text) {
    constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"ns", 1},
                                                                        {"us", 1e3},
                                                                        {"µs", 1e3},
                                                                        {"usec", 1e3},
                                                                        {"ms", 1e6},
                                                                        {"s", 1e9},
                                                                        {"sec", 1e9},
                                                                        {"min", 60e9},
                                                                        {"h", 3600e9}}};
    if (const auto quantity = parseQuantity(text))
        for (const auto& [name, factor] : units)
            if (lowerCase(quantity->unit) == name) return Nanoseconds(quantity->number * factor);
    return std::nullopt;
}

std::optional<Rate> parseRate(std::string_view text) {
    auto quantity = parseQuantity(text);
    if (!quantity) return std::nullopt;
    const double number = quantity->number * takePrefix(quantity->unit, 1000);
    const auto unit = quantity->unit;
    if (unit == "B/s" || unit == "Bps") return Rate{number};
    if (unit == "b/s" || unit == "bps" || unit == "bit/s") return Rate{number / 8};
    return std::nullopt;
}

} // namespace rdmascope
