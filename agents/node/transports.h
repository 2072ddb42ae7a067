// The agent's table of transports.
#pragma once

#include "agents/measure/channel.h"

namespace rdmascope {

// Measures one end of the workload, with the transport whose parameters it has.
void measure(const Measure& task, Channel& channel);

} // namespace rdmascope
