// What a node's Open MPI has and can do. Refusals are thrown as Error.
#pragma once

#include "core/base/text.h"
#include "core/model/inventory.h"
#include "core/model/settings.h"

namespace rdmascope::openmpi {

// Every node has one and the same Open MPI, which knows the MCA names given.
void checkInstallations(const Settings& settings, const NodeViews& nodes);
void checkPathExists(MpiPath path, const NodeViews& nodes);

// Its best way to RDMA: UCX, else OFI, else the openib BTL. UCX has none to iWARP or EFA.
MpiPath rdmaPathOf(const Inventory& node);
// What selects that path in the user's own jobs. Empty for openib, which takes more than that.
std::string_view flagsThatSelect(MpiPath path);

std::string sharedMemoryBtl(const MpiInstallation& mpi);

// The folder above that of mpirun. --mpi-prefix can name it only if mpirun lies in its bin.
std::string prefixOf(const MpiInstallation& mpi);
bool canBeNamedByPrefix(const MpiInstallation& mpi);

// Its versions, components and site settings, under the names that comparisons show.
NamedTexts factsOf(const MpiInstallation& mpi);

} // namespace rdmascope::openmpi
