// Measuring series: one after another on one launch, or several at the same moment.
#pragma once

#include "core/engine/remaining.h"
#include "core/engine/session.h"

namespace rdmascope {

// Each measures what is left of one round of its series, and ends those that fail or have had their last
// round. After ConnectionLost, it can be called again.
Task<> measureInTurn(Session& session, std::vector<SeriesId> series, Round round);
Task<> measureIncast(Session& session, std::vector<SeriesId> series, Round round);
Task<> measureUnderLoad(Session& session, SeriesId probe, Round round);
Task<> measureWithReference(Session& session, std::vector<SeriesId> series, Round round); // perftest or OSU

} // namespace rdmascope
