// The mpi.* tests. What is particular to Open MPI lies in openmpi/.
#pragma once

#include "core/transport/transport.h"

namespace rdmascope {

const Transport& mpiTransport();

} // namespace rdmascope
