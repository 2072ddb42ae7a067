// Reaches nodes with libssh. All that lie behind one jump host share one login to it.
#pragma once

#include "core/launch/launcher.h"

namespace rdmascope {

std::unique_ptr<Launcher> makeLibsshLauncher(Loop& loop, Prompter& prompter, const Settings& site);

// The same for login nodes, each of which keeps its password to itself.
std::unique_ptr<Launcher> makeLoginNodeLauncher(Loop& loop, Prompter& prompter, std::string jump);

} // namespace rdmascope
