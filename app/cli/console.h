// The engine on a terminal: prompts, a progress bar, and Ctrl-C as Stop.
#pragma once

#include "app/cli/terminalprompter.h"
#include "core/engine/engine.h"

#include <condition_variable>
#include <mutex>

namespace rdmascope {

struct ProbeOutcome {
    std::vector<Inventory> nodes;
    std::vector<Failure> failures;
};

// Says where the run is. The library remembers a file outside its own folder.
void keepInLibrary(const Run& run, const std::filesystem::path& file);

class Console {
public:
    Console();

    ProbeOutcome probe(const Plan& plan);
    Run measure(const RunRequest& request);

private:
    void finish();
    void waitUntilFinished();

    std::mutex m_mutex;
    std::condition_variable m_changed;
    bool m_finished = false;
    Progress m_progress;
    TerminalPrompter m_prompter;
    Engine m_engine{m_prompter};
};

} // namespace rdmascope
