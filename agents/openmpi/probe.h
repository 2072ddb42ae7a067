// Finds out what this node's Open MPI has.
#pragma once

#include "core/model/inventory.h"

namespace rdmascope::openmpi {

// That under the prefix, or on PATH if the prefix is empty. Listing every parameter takes longer.
MpiInstallation probeInstallation(const std::string& prefix, bool withParameters);

} // namespace rdmascope::openmpi
