// Sizes, times and rates, and how people write them.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rdmascope {

using Nanoseconds = std::chrono::duration<double, std::nano>;
using Seconds = std::chrono::duration<double>;

struct Bytes {
    std::uint64_t count = 0;
    auto operator<=>(const Bytes&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

inline constexpr Bytes largestMessage{1U << 30U};

struct Rate {
    double bytesPerSecond = 0;

    static constexpr Rate fromGigabits(double gigabits) { return {gigabits * 1e9 / 8}; }
    constexpr double gigabits() const { return bytesPerSecond * 8 / 1e9; }
    auto operator<=>(const Rate&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

enum class RateUnit { Bits, Bytes };

std::string formatBytes(Bytes size);                               // "8 B", "4 KiB", "1,500 B": never rounded
std::string formatTime(Nanoseconds time);                          // "980 ns", "1.02 µs"
std::string formatRate(Rate rate, RateUnit unit = RateUnit::Bits); // "96.8 Gb/s", "12.1 GB/s"
std::string formatCount(std::uint64_t count);                      // "65,536"
std::string formatPerSecond(double count);                         // "7.80 M/s"
std::string formatDate(std::string_view isoTime);                  // "2026-03-01 09:30:00"
std::string formatClockTime(Seconds since1970);                    // "2026-03-01T09:30:00.123456Z"

// Since 1970, from "2026-03-01T09:30:00Z".
std::optional<Seconds> parseDate(const std::string& isoTime);
std::optional<Bytes> parseBytes(std::string_view text);      // "8", "4K", "4 KiB"; K is 1024
std::optional<Nanoseconds> parseTime(std::string_view text); // "2us", "1.5 ms"
std::optional<Rate> parseRate(std::string_view text);        // "190Gb/s", "12 GB/s"

} // namespace rdmascope
