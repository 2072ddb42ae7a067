// A run from start to end: connect, probe, resolve, measure, retest and investigate.
#pragma once

#include "core/engine/fleet.h"
#include "core/engine/recorder.h"

namespace rdmascope {

// Records everything but the end of the run. Throws Error for a failure of the whole run.
Task<> conduct(Loop& loop, Fleet& fleet, Recorder& recorder);

} // namespace rdmascope
