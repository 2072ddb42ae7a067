// One end of a verbs.* test.
#pragma once

#include "agents/measure/channel.h"

namespace rdmascope {

void measureEnd(const VerbsParameters& parameters, const Measure& task, Channel& channel);

} // namespace rdmascope
