// The pickers in the terms of Open MPI, UCX and libfabric. Pure; refusals are thrown as Error.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

using NodeViews = std::vector<const Inventory*>;
using Parameters = std::map<std::string, std::string>;

std::string sharedMemoryBtl(const MpiInstallation& mpi);

// Every node has one and the same Open MPI, which knows the MCA names given.
void checkMpi(const Settings& settings, const NodeViews& nodes);

// What MPI will be held to: the path chosen, or under "auto" the one that can honour the pickers.
std::string mpiPathFor(const Step& step, const NodeViews& nodes);

// Whether the step goes through RDMA ports. UCX and OFI can run over TCP too.
bool mpiUsesRdma(const Step& step, const NodeViews& nodes);

struct MpiParameters {
    Parameters mca;              // the same for all ranks
    std::vector<Parameters> env; // for each end
};

// The user's --mca and --env win over ours.
MpiParameters mpiParametersOf(const Step& step, const NodeViews& nodes);

} // namespace rdmascope
