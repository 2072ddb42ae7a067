// A mergeable histogram of latencies: percentiles within 0.05%; count, sum, minimum and maximum exact.
#pragma once

#include "core/base/units.h"

#include <span>
#include <vector>

namespace rdmascope {

struct Histogram {
    struct Bin {
        std::uint32_t index = 0;
        std::uint64_t count = 0;

        Nanoseconds middle() const;
        bool operator==(const Bin&) const = default;
    };

    static Histogram of(std::span<const std::uint64_t> picoseconds);
    void merge(const Histogram& other);

    // These need at least one sample.
    Nanoseconds mean() const;
    Nanoseconds quantile(double fraction) const; // by nearest rank

    // With three samples expected beyond a percentile, there is a 95% chance that the tail was seen at all.
    bool supports(double fraction) const;

    bool operator==(const Histogram&) const = default;

    std::vector<Bin> bins; // ascending; none is empty
    std::uint64_t count = 0;
    Nanoseconds sum{};
    Nanoseconds min{};
    Nanoseconds max{};
};

inline constexpr std::uint32_t histogramBinLimit = 55 * 1024; // above every index

} // namespace rdmascope
