// The plan's --require marks, held against what was measured.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// Latency is judged at the smallest size, idle and under load, and bandwidth at the largest. A mark is not
// met where it cannot be judged, or by a series that is not complete. A run that is not complete misses at
// least one.
struct RequirementCheck {
    std::string requirement;
    std::optional<SeriesId> series; // nothing where the run has no such series
    std::string measured;           // "1.02 µs at 8 B", or why there is no figure
    bool met = false;
    bool fallsShort = false; // it has a figure that could be judged, and that misses the mark

    // What was to be measured. Empty where the check is about the whole run.
    std::string test;
    VariantLabel variant;
    std::vector<std::string> nodes;
    std::optional<Bytes> bytes;
    bool underLoad = false;
    bool fewSamples = false;
};

std::vector<RequirementCheck> checkRequirements(const Run& run);

std::string describeOutcome(const std::vector<RequirementCheck>& checks); // "Pass: 4 of 4 checks met"
std::string describeSubject(const RequirementCheck& check);               // "tcp.lat a → b sl=3"

} // namespace rdmascope
