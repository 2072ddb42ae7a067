// A size sweep as a start-up time and a rate, for each stretch of sizes over which one pair of them holds.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// A message takes startUp + size / rate (Hockney). Each is absent where the stretch does not show it.
struct FitStretch {
    Bytes first;
    Bytes last;
    std::optional<Nanoseconds> startUp;
    std::optional<Rate> rate;
    double error = 0; // the root mean square, relative
};

struct SweepFit {
    std::vector<FitStretch> stretches; // the protocol changes between two of them
    std::optional<Bytes> halfPeak;     // the size that reaches half of the highest rate, if the sweep has it

    std::optional<Nanoseconds> startUp() const { return stretches.front().startUp; }
    std::optional<Rate> rate() const { return stretches.back().rate; }
};

// Nothing for a sweep that is short, under load or still being measured.
std::optional<SweepFit> fitOf(const Series& series);

} // namespace rdmascope
