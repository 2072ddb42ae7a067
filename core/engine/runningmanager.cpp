#include "core/engine/runningmanager.h"

#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {

RunningManager::RunningManager(std::unique_ptr<ProcessManager> manager, Agents agents, JobId firstProcess,
                               LogFunction log)
    : m_manager(std::move(manager)), m_agents(std::move(agents)), m_log(std::move(log)) {
    std::vector<Hello> hellos;
    hellos.reserve(m_agents.size());
    for (const auto& agent : m_agents) hellos.push_back(*agent->hello);

    const auto id = newJobIds();
    const auto own = m_manager->managerJob(hellos, id, firstProcess);
    m_commandLine = shellCommand(own.command);
    m_log(m_agents[own.end]->node, m_commandLine);
    m_jobs.emplace_back(m_agents[own.end], id).send(own.start);
}

bool RunningManager::hasNews() const {
    return std::ranges::any_of(m_jobs, &Job::hasNews);
}

void RunningManager::hear(bool launched) {
    for (auto& job : m_jobs)
        while (const auto message = job.take()) {
            hearOne(job, *message, launched);
            if (const auto* request = std::get_if<Launch>(&*message)) {
                const auto daemon = m_manager->daemonJob(*request);
                m_jobs.emplace_back(m_agents[daemon.end]).send(daemon.start);
            }
        }
}

std::vector<Failure> RunningManager::remainingFailures(bool launched) {
    std::vector<Failure> failures;
    for (auto& job : m_jobs)
        while (job.hasMail()) {
            try {
                hearOne(job, *job.take(), launched);
            } catch (const Error& error) {
                failures.push_back(error.failure());
            }
        }
    return failures;
}

void RunningManager::hearOne(const Job& job, const Message& message, bool launched) {
    if (const auto* printed = std::get_if<JobOutput>(&message)) {
        for (const auto& line : split(printed->text, "\n"))
            if (!m_manager->isVerbosity(line)) m_log(job.agent().node, line);
    } else if (const auto* failed = std::get_if<Failed>(&message)) {
        throw Error(failed->failure);
    } else if (const auto* exited = std::get_if<JobExited>(&message)) {
        const bool isDaemon = &job != &m_jobs.front();
        m_ended = m_ended || !isDaemon;
        if ((isDaemon || m_exitIsExpected) && exited->status == 0) return;
        const auto names = m_manager->names();
        auto failure = job.exitFailure(isDaemon ? names.daemon : names.manager, exited->status,
                                       m_manager->reasonIn(job.output));
        if (!launched) {
            failure.kind = m_manager->launchFailureKind();
            failure.nextStep = "The run's log has all of its output.";
        }
        throw Error(failure);
    }
}

Task<std::optional<std::string>> RunningManager::runToEnd(Loop& loop, Seconds timeLimit) {
    m_exitIsExpected = true;
    const std::function<bool()> news = [this] { return hasNews(); };
    while (!m_ended) {
        const bool heard = co_await waitWhileAnswering(loop, m_agents, news, timeLimit);
        if (!heard) co_return std::nullopt;
        hear(false);
    }
    co_return output();
}

Task<> RunningManager::awaitExit(Loop& loop, Seconds timeLimit) const {
    const auto& job = m_jobs.front();
    co_await loop.until([&job] { return job.agent().lost || job.exitIsInMail(); }, loop.after(timeLimit));
}

} // namespace rdmascope
