// rdmascope compare: two runs or more, or the variants of one, against a baseline.
#pragma once

#include "app/cli/command.h"

namespace rdmascope {

std::function<Exit()> compareCommand(CLI::App& app);

} // namespace rdmascope
