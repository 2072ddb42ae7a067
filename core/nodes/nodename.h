// The parts of a node's name, checked so that none can be taken for an option or for shell code.
#pragma once

#include "core/base/failure.h"

namespace rdmascope {

struct NodeName {
    std::string user; // empty: as the SSH settings say
    std::string host;
    std::optional<int> port;

    std::string text() const;
};

// "host", "user@host:port", "fd00::1" or "[fd00::1]:22".
Result<NodeName> parseNodeName(std::string_view text);

} // namespace rdmascope
