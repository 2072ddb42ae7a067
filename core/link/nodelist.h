// Lists of nodes, as people type, paste and store them.
#pragma once

#include "core/model/failure.h"

#include <vector>

namespace rdmascope {

// "a,b", "n[01-16]", "user@host:port", "@hostfile", "@group" or a pasted list, as single nodes in the order
// given. "local" stays as it is.
Result<std::vector<std::string>> parseNodes(std::string_view text);

} // namespace rdmascope
