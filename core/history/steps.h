// Where a figure stepped to a new level, in a series of runs. Pure.
#pragma once

#include <cstddef>
#include <vector>

namespace rdmascope {

inline constexpr double largeStep = 1.7; // a factor
inline constexpr std::size_t fewestRunsForAStep = 6;

struct LevelStep {
    std::size_t first = 0; // the first figure at the new level
    double before = 0;     // the medians on each side
    double after = 0;
};

// Whole connections are often a third slower than others, several times in a row, so a step must be large or
// must last: a factor of 1.7 for three runs, or 10% for twelve or more that those before do not overlap.
std::vector<LevelStep> findSteps(const std::vector<double>& figures, bool isLatency);

} // namespace rdmascope
