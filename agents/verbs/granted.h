// What the device gave one end. What it does not tell is left out.
#pragma once

#include "agents/verbs/connect.h"

namespace rdmascope {

Granted grantedTo(const Connection& connection);

} // namespace rdmascope
