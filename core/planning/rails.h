// "--device all": which port of each node is on which rail. Pure.
#pragma once

#include "core/model/inventory.h"
#include "core/model/plan.h"

namespace rdmascope {

struct Rail {
    Variant variant;                        // held to its ports
    std::map<std::string, Failure> lacking; // the nodes that have no port on it
    bool isPartOfCpuSweep = false;          // under --cpu all, and held to that core too
};

// The nodes' ports are paired one to one by subnet, PCI address and name, and never by rate or state, which
// would hide a bad one. Ports that are active on no node are no rail.
std::vector<Rail> railsOf(const Variant& variant, const std::vector<Inventory>& nodes);

} // namespace rdmascope
