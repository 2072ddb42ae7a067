// Runs a job under a process of its own, which adopts everything that the job starts. However the agent
// ends, even by SIGKILL, each keeper then ends its job's whole tree.
#pragma once

#include "core/base/descriptor.h"
#include "core/wire/message.h"

namespace rdmascope {

class Keeper {
public:
    Keeper(const StartJob& job, const std::vector<int>& cpus, const std::string& scratch);
    ~Keeper();
    Keeper(const Keeper&) = delete;
    Keeper& operator=(const Keeper&) = delete;

    // The job's stdout and stderr. It ends when the whole tree is gone.
    const Descriptor& output() const { return m_output; }

    void end() const;
    int wait(); // for the status of the job's first process

private:
    pid_t m_pid = -1;
    Descriptor m_output;
};

} // namespace rdmascope
