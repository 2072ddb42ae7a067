// Runs without their host and user names, addresses and GUIDs. The runs themselves are changed, so whatever
// is derived from them, from findings to pictures, is free of those too.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// A node or an address has the same stand-in in all of them.
std::vector<Run> anonymized(std::vector<Run> runs);

} // namespace rdmascope
