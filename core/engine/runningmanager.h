// A process manager, such as mpirun, and its daemons while they run. Destroying this ends them.
#pragma once

#include "core/engine/agent.h"
#include "core/transport/processmanager.h"

#include <list>

namespace rdmascope {

using LogFunction = std::function<void(const std::string& node, std::string_view text)>;

class RunningManager {
public:
    // Starts the manager. `agents` has one for each end.
    RunningManager(std::unique_ptr<ProcessManager> manager, Agents agents, JobId firstProcess,
                   LogFunction log);

    const ProcessManager& manager() const { return *m_manager; }
    const std::string& commandLine() const { return m_commandLine; }
    const std::string& output() const { return m_jobs.front().output; }

    bool hasNews() const;
    // Logs their output, and starts the daemons that are asked for. Throws Error if one of them has failed,
    // which until `launched` is a failure of the launch.
    void hear(bool launched);
    // The failures in the mail that is left. It starts no more daemons.
    std::vector<Failure> remainingFailures(bool launched);

    // For processes that end by themselves and do not report to us. Gives the manager's output, or nothing
    // at the time limit. Throws as hear() does.
    Task<std::optional<std::string>> runToEnd(Loop& loop, Seconds timeLimit);
    Task<> awaitExit(Loop& loop, Seconds timeLimit) const;

private:
    void hearOne(const Job& job, const Message& message, bool launched);

    std::unique_ptr<ProcessManager> m_manager;
    Agents m_agents;
    LogFunction m_log;
    std::list<Job> m_jobs; // the manager, then its daemons
    std::string m_commandLine;
    bool m_exitIsExpected = false;
    bool m_ended = false;
};

} // namespace rdmascope
