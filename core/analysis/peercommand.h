// The perftest, qperf or OSU program that measures what a step does.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// "osu_bcast", or "osu_mbw_mr" for several pairs of ranks; empty where there is none.
std::string peerProgram(const Step& step);

} // namespace rdmascope
