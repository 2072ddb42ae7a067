#include "core/base/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rdmascope {
namespace {

// Each doubling of the value is cut into 1024 bins.
constexpr unsigned mantissaBits = 10;

std::uint32_t binOf(std::uint64_t value) {
    const auto width = static_cast<unsigned>(std::bit_width(value));
    const unsigned shift = std::max(width, mantissaBits + 1) - (mantissaBits + 1);
    return (shift << mantissaBits) + static_cast<std::uint32_t>(value >> shift);
}

Nanoseconds fromPicoseconds(double value) {
    return Nanoseconds(value / 1000);
}

} // namespace

Nanoseconds Histogram::Bin::middle() const {
    const unsigned shift = std::max(index >> mantissaBits, 1U) - 1;
    const double width = std::ldexp(1.0, static_cast<int>(shift));
    return fromPicoseconds((index - (shift << mantissaBits)) * width + (width - 1) / 2);
}

Histogram Histogram::of(std::span<const std::uint64_t> picoseconds) {
    if (picoseconds.empty()) return {};
    const auto [least, most] = std::ranges::minmax(picoseconds);
    const auto first = binOf(least);
    std::vector<std::uint32_t> counts(binOf(most) - first + 1);
    std::uint64_t total = 0;
    for (const auto value : picoseconds) {
        ++counts[binOf(value) - first];
        total += value;
    }
    Histogram histogram{.count = picoseconds.size(),
                        .sum = fromPicoseconds(static_cast<double>(total)),
                        .min = fromPicoseconds(static_cast<double>(least)),
                        .max = fromPicoseconds(static_cast<double>(most))};
    for (std::uint32_t i = 0; i < counts.size(); ++i)
        if (counts[i] != 0) histogram.bins.push_back({first + i, counts[i]});
    return histogram;
}

void Histogram::merge(const Histogram& other) {
    if (other.count == 0) return;
    if (count == 0) {
        *this = other;
        return;
    }
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    count += other.count;
    sum += other.sum;

    std::vector<Bin> both(bins.size() + other.bins.size());
    std::ranges::merge(bins, other.bins, both.begin(), {}, &Bin::index, &Bin::index);
    bins.clear();
    bins.reserve(both.size());
    for (const auto& bin : both) {
        if (!bins.empty() && bins.back().index == bin.index)
            bins.back().count += bin.count;
        else
            bins.push_back(bin);
    }
}

Nanoseconds Histogram::mean() const {
    return sum / static_cast<double>(count);
}

Nanoseconds Histogram::quantile(double fraction) const {
    const double rank = std::ceil(fraction * static_cast<double>(count) - 1e-6);
    std::uint64_t seen = 0;
    for (const auto& bin : bins) {
        seen += bin.count;
        if (static_cast<double>(seen) >= rank) return std::max(min, std::min(bin.middle(), max));
    }
    return max;
}

bool Histogram::supports(double fraction) const {
    return count > 0 && (fraction <= 0.5 || static_cast<double>(count) * (1 - fraction) >= 3 - 1e-6);
}

} // namespace rdmascope
