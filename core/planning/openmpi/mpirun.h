// The mpirun line of a step, and what its output says of the path. Pure.
#pragma once

#include "core/planning/openmpi/mpipath.h"
#include "core/wire/message.h"

namespace rdmascope {

// mpirun's name for each end's host. Ends on one host share a name.
std::vector<std::string> mpiHostNames(const NodeViews& nodes);

// mpirun runs on the first end, as job `launcher`; its ranks are the jobs from `firstRank` on.
std::vector<std::string> mpirunWords(const Step& step, const NodeViews& nodes,
                                     const std::vector<Hello>& agents, JobId launcher, JobId firstRank);

// The variables for mpirun or its daemon on that end's host. They carry each rank's --env, which may hold
// secrets and so is on no command line.
std::vector<std::string> launchVariables(const Step& step, const NodeViews& nodes, std::size_t end);

// The rank that mpirun says was killed, and its words for how: "signal 9 (Killed)".
std::optional<std::pair<std::size_t, std::string>> killedRank(std::string_view output);

// Runs a command with that installation first on the paths, and out of sight of any batch system, which
// mpirun would otherwise ask to start its daemons.
std::vector<std::string> withInstallation(const MpiInstallation& mpi,
                                          const std::vector<std::string>& command);

// Rank 0's BTLs, interfaces, UCX lanes and OFI provider, under the keys of EndFacts::granted.
Parameters reportedPath(std::string_view output);

// Whether a line of that output is only the verbosity that we asked for.
bool isVerbosity(std::string_view line);

} // namespace rdmascope
