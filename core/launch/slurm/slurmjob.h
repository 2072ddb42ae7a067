// One of the user's running jobs.
#pragma once

#include <string>
#include <vector>

namespace rdmascope {

struct SlurmJob {
    std::string id;
    std::string nodes; // as Slurm writes them: "n[01-04]"
};

} // namespace rdmascope
