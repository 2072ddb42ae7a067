// The commands that start a step's ranks: mpirun's, and those of its daemons.
#pragma once

#include "core/model/step.h"
#include "core/transport/processmanager.h"

#include <memory>

namespace rdmascope::openmpi {

std::unique_ptr<ProcessManager> makeMpirun(const Step& step, const NodeViews& nodes);

// mpirun's name for each end's host. Ends on one host share a name.
std::vector<std::string> hostNames(const NodeViews& nodes);

} // namespace rdmascope::openmpi
