// A run as tables and sentences for the terminal.
#pragma once

#include "core/history/baseline.h"

namespace rdmascope {

struct RunTextOptions {
    RateUnit unit = RateUnit::Bits;
    bool everySeries = false; // else a matrix, a crosscheck or many variants are summed up
    std::optional<BaselineVerdict> baseline;
};

// The answer first, then the findings, then the figures.
std::string runText(const Run& run, const RunTextOptions& options);

} // namespace rdmascope
