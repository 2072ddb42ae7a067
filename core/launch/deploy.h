// Turns a shell on a node into the node agent, uploading the agents first if they are not there.
#pragma once

#include "core/async/link.h"
#include "core/async/waiting.h"
#include "core/launch/agentfiles.h"

namespace rdmascope {

// `uploads` bounds the memory that queued copies of the agents take. Throws Error.
Task<> startAgent(Loop& loop, Link& shell, const AgentFiles& agents, Gate& uploads);

} // namespace rdmascope
