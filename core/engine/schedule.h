// The order in which a run's series are measured, and which of them run at once.
#pragma once

#include "core/engine/session.h"

namespace rdmascope {

// Measures every series that is pending: variants in turn, round after round, in shuffled order.
Task<> measurePlanned(Session& session, const Plan& plan);

// Measures the pairs of a matrix that look slow again, one at a time.
Task<> retestSuspects(Session& session);

// One queue pair may be too few to fill a healthy port, so a bandwidth that fell short gets several.
Task<> retestWithMoreQps(Session& session, const Plan& plan);

} // namespace rdmascope
