// Reaches nodes with the system's ssh, for what libssh lacks: ControlMaster, hardware keys, host
// certificates.
#pragma once

#include "core/launch/prompter.h"
#include "core/launch/shell.h"

namespace rdmascope {

std::unique_ptr<Launcher> makeOpensshLauncher(Loop& loop, Prompter& prompter, std::string jump);

} // namespace rdmascope
