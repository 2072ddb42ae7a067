// Reaches nodes with libssh. All that lie behind one jump host share one login to it.
#pragma once

#include "core/launch/prompter.h"
#include "core/launch/shell.h"

namespace rdmascope {

// With `gateways`, the hosts are login nodes: each keeps its password to itself.
std::unique_ptr<Launcher> makeLibsshLauncher(Loop& loop, Prompter& prompter, std::string jump, bool gateways);

} // namespace rdmascope
