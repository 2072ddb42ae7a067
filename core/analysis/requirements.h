// The plan's --require marks, held against what was measured.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// One mark against one series. Unless the mark names a size, latency is judged at the smallest, bandwidth at
// the largest, and losses at all. A mark is not met where it cannot be judged, or by a series that is not
// complete. A run that is not complete misses at least one.
struct RequirementCheck {
    std::string requirement;
    std::optional<SeriesId> series; // nothing where the run has no such series
    std::string measured;           // "1.02 µs at 8 B", or why there is no figure
    bool met = false;
    bool fallsShort = false;   // it has a figure that could be judged, and that misses the mark
    bool countsLosses = false; // the mark is on them, and not on a figure

    // What was to be measured. Empty where the check is about the whole run.
    std::string test;
    VariantLabel variant;
    std::vector<std::string> nodes;
    std::optional<Bytes> bytes;
    bool underLoad = false;
    bool fewSamples = false;
};

std::vector<RequirementCheck> checkRequirements(const Run& run);

// Those that answer for the run, idle and under load. A complete retest stands in for its pair's first
// series.
std::vector<SeriesId> seriesToJudge(const Run& run);

struct MarkTally {
    std::string mark;
    std::size_t series = 0;
    std::size_t missed = 0;
};

std::vector<MarkTally> tallyMarks(const std::vector<RequirementCheck>& checks);

std::string describe(const MarkTally& tally);               // "bw>90% is not met by 6 of 56 series."
std::string describeSubject(const RequirementCheck& check); // "tcp.lat a → b sl=3"

} // namespace rdmascope
