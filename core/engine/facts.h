// From what processes and agents report to the facts that a series keeps. Pure.
#pragma once

#include "core/model/step.h"
#include "core/wire/message.h"

namespace rdmascope {

// Adds the address, interface and VLAN of the GID index that the queue pair was granted.
void nameGrantedGid(EndFacts& facts, const End& end, const Inventory& node);

// Adds the counters that moved, and each process's share of waiting.
void addChanges(EndFacts& facts, const Snapshot& before, const Snapshot& after);

} // namespace rdmascope
