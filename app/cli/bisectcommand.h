// rdmascope bisect: which of the differences between two runs accounts for the change.
#pragma once

#include "app/cli/command.h"

namespace rdmascope {

std::function<Exit()> bisectCommand(CLI::App& app);

} // namespace rdmascope
