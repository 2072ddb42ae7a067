// The perftest command that measures what a verbs step does.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

std::vector<std::string> perftestCommand(const Step& step);

} // namespace rdmascope
