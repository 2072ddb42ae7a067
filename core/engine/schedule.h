// The order in which a run's series are measured, and which of them run at once.
#pragma once

#include "core/engine/session.h"

namespace rdmascope {

// Measures every series that is pending: variants in turn, round after round, in shuffled order.
Task<> measurePlanned(Session& session, const Plan& plan);

// Measures the pairs of a matrix that look slow again, one at a time.
Task<> retestSuspects(Session& session);

} // namespace rdmascope
