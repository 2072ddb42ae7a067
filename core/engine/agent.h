// The controller's side of one node's agent, and of the jobs that it runs.
#pragma once

#include "core/link/link.h"
#include "core/link/loop.h"
#include "core/link/task.h"
#include "core/wire/message.h"

#include <deque>
#include <memory>

namespace rdmascope {

class Agent {
public:
    Agent(Loop& loop, std::string name, std::unique_ptr<Link> link);

    void send(JobId job, const Message& message);

    const std::string node;
    std::optional<Hello> hello;
    std::optional<Failure> lost;
    std::map<JobId, std::deque<Message>> mail; // of the jobs that someone holds

private:
    Task<> listen(Loop& loop);
    void sort(const std::string& line);

    std::unique_ptr<Link> m_link;
    Task<> m_listening;
};

// Numbers that no job of this process has had. Gives the first.
JobId newJobIds(std::size_t count = 1);

// Holds a job's mailbox. Letting go of it ends the job.
class Job {
public:
    explicit Job(std::shared_ptr<Agent> agent, JobId id = newJobIds());
    ~Job();
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    // Starts a command, or a worker that takes requests, in the surroundings that the settings give.
    void start(std::vector<std::string> command, const Settings& settings,
               std::vector<int> measuringCpus = {});
    void startWorker(const Settings& settings, std::vector<int> measuringCpus = {});
    void send(const Message& message) { m_agent->send(m_id, message); }

    bool hasNews() const { return !m_mail.empty() || m_agent->lost; }
    std::optional<Message> take(); // throws Error once the node is lost and its mail is read

    const Agent& agent() const { return *m_agent; }
    JobId id() const { return m_id; }

    // Words an exit that nobody asked for, with the last of what the job printed.
    Failure exitFailure(std::string_view what, int status) const;

    std::string output; // all that it has printed, up to a limit

private:
    std::shared_ptr<Agent> m_agent;
    JobId m_id;
    std::deque<Message>& m_mail;
};

} // namespace rdmascope
