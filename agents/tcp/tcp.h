// One end of a tcp.* test.
#pragma once

#include "agents/measure/channel.h"

namespace rdmascope {

void measureEnd(const TcpParameters& parameters, const Measure& task, Channel& channel);

} // namespace rdmascope
