// rdmascope report: runs as a file to send to someone.
#pragma once

#include "app/cli/command.h"

namespace rdmascope {

std::function<Exit()> reportCommand(CLI::App& app);

} // namespace rdmascope
