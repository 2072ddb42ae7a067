// Reaches a node, puts the agents there if they are missing, and starts the node agent.
#pragma once

#include "core/link/link.h"
#include "core/link/loop.h"
#include "core/link/prompter.h"
#include "core/link/task.h"
#include "core/model/settings.h"

#include <memory>

namespace rdmascope {

// One connector serves one way of reaching nodes: the launcher, jump and slurm-* settings that it was made
// with. It must outlive its links. Destroying it releases a Slurm allocation that it made.
class Connector {
public:
    Connector(Loop& loop, Prompter& prompter, Settings site);
    ~Connector();

    // Once, before open(), with all the nodes: under Slurm it finds or makes the allocation. Gives the nodes
    // to use, which are the job's where none are given and a job is named or surrounds us.
    Task<Result<std::vector<std::string>>> prepare(std::vector<std::string> nodes);

    // A link to "rdmascope-agent serve", on which all output so far is the agent's own. The MPI agent lies in
    // the same folder. Any number of calls may run at once; each ends within its own deadlines.
    Task<Result<std::unique_ptr<Link>>> open(std::string node);

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace rdmascope
