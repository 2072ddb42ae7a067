// A run as tables and sentences for the terminal.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// A matrix or a crosscheck is summed up, unless every series is wanted.
std::string runText(const Run& run, RateUnit unit, bool everySeries);

} // namespace rdmascope
