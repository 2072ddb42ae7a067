// The settings whose values have a small grammar of their own.
#pragma once

#include "core/base/failure.h"
#include "core/base/subnet.h"

#include <variant>
#include <vector>

namespace rdmascope {

// "8,4K", or "1..4M" for the powers of two between. Ascending, without repeats.
Result<std::vector<Bytes>> parseSizes(std::string_view text);

struct GidIndex {
    int index = 0;
};
struct Vlan {
    int id = 0;
};
using GidChoice = std::variant<GidIndex, Subnet, Vlan>;

// "3", "10.1.0.0/16" or "vlan:100".
Result<GidChoice> parseGidChoice(std::string_view text);

enum class Binding { Near, Far, None };

constexpr auto namesOf(Binding) {
    return std::array{"near", "far", "none"};
}

using CpuChoice = std::variant<Binding, int>;

// A binding, or a CPU's number.
Result<CpuChoice> parseCpuChoice(std::string_view text);

enum class Statistic { Min, Median, Mean, P90, P99, P999, Max };

constexpr auto namesOf(Statistic) {
    return std::array{"min", "median", "mean", "p90", "p99", "p99.9", "max"};
}

struct LatencyLimit {
    Statistic statistic = Statistic::Median;
    Nanoseconds most{};
};
struct LinkShare {
    double least = 0; // of the path's ceiling, from 0 to 1
};
using Requirement = std::variant<LatencyLimit, Rate, LinkShare>;

// "median<2us", "bw>190Gb/s" or "bw>90%".
Result<Requirement> parseRequirement(std::string_view text);

} // namespace rdmascope
