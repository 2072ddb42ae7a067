// The path that a rank took, by the components that Open MPI chose.
#pragma once

#include "core/transport/transport.h"

namespace rdmascope::openmpi {

ClaimedPath claimedPath(const ConnectedEnd& end);

} // namespace rdmascope::openmpi
