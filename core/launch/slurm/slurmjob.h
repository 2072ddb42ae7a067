// What is asked of Slurm, and the user's running jobs.
#pragma once

#include "core/base/units.h"

#include <string>
#include <vector>

namespace rdmascope {

struct NodeRequest {
    std::vector<std::string> nodes;
    Seconds duration{};         // of the work, roughly
    std::string lostAllocation; // a job of ours that may still hold the nodes, and is cancelled first
};

struct SlurmJob {
    std::string id;
    std::string nodes; // as Slurm writes them: "n[01-04]"
};

} // namespace rdmascope
