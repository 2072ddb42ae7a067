// The plan's --require marks, held against what was measured.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// Latency is judged at the smallest size and bandwidth at the largest. A mark that cannot be judged is not
// met.
struct RequirementCheck {
    std::string requirement;
    std::optional<std::size_t> series; // nothing where no series has that figure
    std::string measured;              // "1.02 µs at 8 B", or why there is no figure
    bool met = false;
};

std::vector<RequirementCheck> checkRequirements(const Run& run);

} // namespace rdmascope
