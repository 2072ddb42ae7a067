// Which tests a set-up asks for.
#pragma once

#include "core/model/inventory.h"
#include "core/model/plan.h"

namespace rdmascope {

// Those named, or else the defaults for the settings given and for what the nodes have.
std::vector<const TestSpec*> testsOf(const Variant& variant, const std::vector<Inventory>& nodes);

// Whether the nodes' MPI has to be probed.
bool mayUseMpi(const Variant& variant, const std::vector<Inventory>& nodes = {});

} // namespace rdmascope
