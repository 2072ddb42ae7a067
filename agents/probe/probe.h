// Finds out what this node has.
#pragma once

#include "core/model/facts.h"
#include "core/model/inventory.h"

#include <filesystem>

namespace rdmascope {

// Everything but the node's name in the plan, the cost of its clock and its MPI. /sys and /proc are read
// under `root`, which tests replace.
Inventory probeNode(const std::filesystem::path& root = "/");

// The present value of every RDMA port's and network interface's counters.
Counters readCounters(const std::filesystem::path& root = "/");

} // namespace rdmascope
