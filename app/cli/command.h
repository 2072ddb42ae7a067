// What the subcommands share. Results go to stdout; progress and messages go to stderr.
#pragma once

#include "core/engine/engine.h"

namespace CLI {
class App;
}

namespace rdmascope {

enum class Exit { Done = 0, Failed = 1, Usage = 2, Unmet = 3 };

// Declares a subcommand's options on the App, and returns what runs it once they are parsed. An Error that
// it throws is printed, and becomes Exit::Usage or Exit::Failed by its kind.
using Command = std::function<Exit()> (*)(CLI::App& app);

// Runs the request with a progress bar, prompts on the terminal, and Ctrl-C as Stop.
Run measure(const RunRequest& request);

// Runs rdmascope-gui, from beside this program, in this process's place. Returns only if it is not installed.
void execWindow(const std::vector<std::string>& arguments);

} // namespace rdmascope
