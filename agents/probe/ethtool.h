// What an Ethernet driver tells anyone who asks, as ethtool does.
#pragma once

#include "core/model/facts.h"

namespace rdmascope {

// Flow control is counted by the driver alone, under names of its own.
CounterValues pauseCountsOf(const std::string& interface);

bool hasGlobalPause(const std::string& interface); // in both directions

} // namespace rdmascope
