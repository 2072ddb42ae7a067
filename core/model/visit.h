// What an agent reports of its measuring.
#pragma once

#include "core/base/histogram.h"
#include "core/base/units.h"

#include <cstdint>

namespace rdmascope {

// One pass's timed stay at one size.
struct Visit {
    Bytes bytes;
    int round = 0; // which connection of the series; each round is a fresh one
    int pass = 0;
    Seconds at{};               // when it ended, from the start of the run
    Seconds clockTime{};        // the same, since 1970 by the first end's clock; 0 in format 1
    Seconds elapsed{};          // timed
    std::uint64_t messages = 0; // known to have arrived, in both directions if it is two-way; or round trips
    std::uint64_t lost = 0;
    int window = 0;    // messages in flight, after the cap for slow paths
    Histogram latency; // as the step's definition says, so already halved
    // Only in format 1, whose collectives have the mean of the ranks in `latency`: each call's slowest rank.
    Histogram slowest;
    Seconds osuTime{}; // of these messages or calls as OSU counts it, where that differs from our definition
};

} // namespace rdmascope
