// One of the user's running Slurm jobs.
#pragma once

#include <string>

namespace rdmascope {

struct SlurmJob {
    std::string id;
    std::string nodes; // as Slurm writes them: "n[01-04]"
};

} // namespace rdmascope
