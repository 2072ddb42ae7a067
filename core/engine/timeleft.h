// How long series will take on a path, by what has been seen of it. On a slow path one pass over the sizes
// takes far longer than the budget. Pure.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

struct PathPace {
    Seconds roundTrip{};
    Seconds perByte{};
};

// Nothing while the run has large messages to come, and has not yet sent one.
std::optional<PathPace> paceOf(const Run& run);

struct SeriesTime {
    Seconds whole{};
    Seconds left{};
};

SeriesTime timeOf(const Series& series, const PathPace& pace, int rounds);

} // namespace rdmascope
