// A run from start to end: connect, probe, resolve, measure, retest and investigate.
#pragma once

#include "core/engine/fleet.h"
#include "core/engine/recorder.h"

namespace rdmascope {

// Every failure becomes part of the run. Once `stopWanted` holds, the visits in progress are the last.
Task<> executeRun(Loop& loop, Fleet& fleet, RunRequest request, RunListener listener,
                  std::function<bool()> stopWanted);

// Of an Error its own, and of anything else an internal one.
Failure failureOf(const std::exception& error);

} // namespace rdmascope
