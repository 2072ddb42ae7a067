// A step's choices in the terms of Open MPI, UCX and libfabric.
#pragma once

#include "core/model/step.h"
#include "core/transport/processmanager.h"

namespace rdmascope::openmpi {

// The shared options are MCA parameters. The user's --mca and --env win over ours. Throws Error for a setting
// that the step's path would ignore.
ManagerOptions optionsFor(const Step& step, const NodeViews& nodes);

} // namespace rdmascope::openmpi
