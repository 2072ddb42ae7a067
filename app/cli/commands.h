// The subcommands that measure and show. Each is a Command.
#pragma once

#include "app/cli/command.h"

namespace rdmascope {

std::function<Exit()> probeCommand(CLI::App& app);
std::function<Exit()> runCommand(CLI::App& app);
std::function<Exit()> showCommand(CLI::App& app);
std::function<Exit()> listCommand(CLI::App& app);
std::function<Exit()> baselineCommand(CLI::App& app);
std::function<Exit()> trendCommand(CLI::App& app);
std::function<Exit()> guiCommand(CLI::App& app);
std::function<Exit()> generateCommand(CLI::App& app);

} // namespace rdmascope
