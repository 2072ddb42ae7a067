// The perftest command that measures what a verbs step does.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// The client's, to show.
std::vector<std::string> perftestCommand(const Step& step);

// To run. The first end is the client, and the server listens on that port.
std::vector<std::string> perftestCommandOn(const Step& step, const NodeViews& nodes, std::size_t end,
                                           int tcpPort);

} // namespace rdmascope
