// Lists of nodes, as people type, paste and store them.
#pragma once

#include "core/model/plan.h"

#include <vector>

namespace rdmascope {

// "a,b", "n[01-16]", "user@host:port", "@hostfile", "@group" or a pasted list, as single nodes in the order
// given and without repeats. "local" stays as it is.
Result<std::vector<std::string>> parseNodes(std::string_view text);

// The plan with its own and its variants' lists as single nodes. Refuses an entry that names none, which is
// what an unset variable gives: it would otherwise mean this machine.
Result<Plan> withNodesExpanded(Plan plan);

// Saved groups, which parseNodes reads as "@NAME". Each is a hostfile in the user's XDG configuration folder.
std::vector<std::string> nodeGroups();
Result<void> saveNodeGroup(std::string_view name, const std::vector<std::string>& nodes);
Result<void> deleteNodeGroup(std::string_view name);

// The names that ~/.ssh/config and the files that it includes give to single hosts.
std::vector<std::string> sshAliases();

} // namespace rdmascope
