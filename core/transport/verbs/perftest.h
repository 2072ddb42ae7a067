// The perftest command that measures what a verbs step does.
#pragma once

#include "core/transport/transport.h"

namespace rdmascope {

// The server's, and then the client's.
std::vector<NodeCommand> perftestCommands(const Step& step, const NodeViews& nodes);

// To run. The first end is the client, and the server listens on that port.
std::vector<std::string> perftestCommandOn(const Step& step, const NodeViews& nodes, std::size_t end,
                                           int tcpPort);

} // namespace rdmascope
