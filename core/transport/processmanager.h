// A program, such as mpirun, that starts a step's processes on all its nodes. This is the pure part: its
// commands and the meaning of its output. The engine runs it.
#pragma once

#include "core/base/text.h"
#include "core/wire/message.h"

namespace rdmascope {

// Steps with equal options can share one launch.
struct ManagerOptions {
    NamedTexts shared;                   // for all processes
    std::vector<NamedTexts> environment; // for those of each end

    bool operator==(const ManagerOptions&) const = default;
};

struct ManagerJob {
    std::size_t end = 0; // on whose node it runs
    StartJob start;
    std::vector<std::string> command; // to show: without what only sets up its surroundings
};

struct KilledProcess {
    std::size_t number = 0; // counted over all ends
    std::string how;        // "signal 9 (Killed)"
};

// As they start a sentence in a failure.
struct ManagerNames {
    std::string_view manager; // "mpirun"
    std::string_view daemon;
    std::string_view process; // "An MPI rank"
};

class ProcessManager {
public:
    virtual ~ProcessManager() = default;

    virtual ManagerNames names() const = 0;
    virtual ManagerOptions options() const = 0;

    // The manager runs as job `own`. Its processes report as the jobs from `firstProcess` on.
    virtual ManagerJob managerJob(const std::vector<Hello>& agents, JobId own, JobId firstProcess) const = 0;
    // The daemon that it has asked for. Throws Error if that is on none of the step's nodes.
    virtual ManagerJob daemonJob(const Launch& request) const = 0;

    // Whether a line of its output is only the verbosity that we asked for.
    virtual bool isVerbosity(std::string_view line) const = 0;
    // Adds what its output says of the first process's path.
    virtual void addReportedPath(std::string_view output, Granted& granted) const = 0;
    // The part of its output that says why it failed; empty where no part stands out.
    virtual std::string reasonIn(const std::string& output) const = 0;
    virtual std::optional<KilledProcess> killedProcess(std::string_view output) const = 0;
    virtual FailureKind launchFailureKind() const = 0; // of any failure before its processes have connected
    virtual Failure notReadyFailure(const std::string& node, Seconds waited) const = 0;
};

} // namespace rdmascope
