// What the drivers' counters mean, by the names that Linux 6.1 and 6.12 give them.
#pragma once

#include "core/model/facts.h"

#include <span>
#include <string_view>

namespace rdmascope {

struct ByteCounter {
    std::string_view name;
    double bytes; // for each count
};

std::span<const ByteCounter> byteCounters();
double bytesCounted(const CounterValues& values); // in both directions
bool countsPackets(std::string_view name);

bool countsLoss(std::string_view name);
bool countsEcn(std::string_view name);
bool countsPauses(std::string_view name);  // these are ethtool's
bool countsWaiting(std::string_view name); // InfiniBand's, for credits; it moves on healthy ports too
bool countsErrors(std::string_view name);

// InfiniBand's error counters have few bits, and stop at their maximum.
bool isSaturated(std::string_view name, std::uint64_t value);

} // namespace rdmascope
