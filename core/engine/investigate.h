// After a hang: short trials, on the same nodes, that record what does get through.
#pragma once

#include "core/engine/session.h"

namespace rdmascope {

// For the first few series that hung, and for a bounded time each.
Task<> investigate(Session& session);

} // namespace rdmascope
