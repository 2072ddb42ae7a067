// The leader's walk over a step's sizes, in passes.
#pragma once

#include "agents/measure/channel.h"
#include "agents/measure/clock.h"
#include "agents/measure/exchange.h"

#include <functional>

namespace rdmascope {

struct SweepListener {
    std::function<void(Measured)> visited;
    std::function<bool()> stopWanted = [] { return false; }; // asked between batches
    std::function<void()> incastStarts = [] {};
};

// The first pass visits every size, smallest first; later ones are shuffled, and stop when the budget is
// spent. A stop or a failure reports the visit in progress first. An Error that comes out names the size in
// progress, or says that the first message never arrived.
void sweep(const Measure& task, Exchange& exchange, const Clock& clock, const SweepListener& listener);

// Adds to a stall the size at which it happened. With no size, no message has arrived yet, and the peer is
// unreachable.
Failure withSizeInProgress(Failure failure, const Workload& workload, std::optional<Bytes> bytes);

// Everything after connecting: says so, then leads the sweep or follows it.
void leadOrFollow(const Measure& task, bool leads, Exchange& exchange, const Clock& clock, Channel& channel,
                  Granted granted);

} // namespace rdmascope
