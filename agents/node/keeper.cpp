#include "agents/node/keeper.h"

#include "agents/measure/placement.h"
#include "agents/node/processes.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace rdmascope {
namespace {

int shellStatus(int status) {
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// The variables are set after the set-up commands, so that they win.
constexpr auto setupScript = R"(rdmascope_commands=$RDMASCOPE_SETUP rdmascope_variables=$RDMASCOPE_VARIABLES
unset RDMASCOPE_SETUP RDMASCOPE_VARIABLES
rdmascope_setup() { eval "$rdmascope_commands"; }
rdmascope_setup || { echo "--setup failed with status $?" >&2; exit 125; }
[ -z "$rdmascope_variables" ] || eval "export $rdmascope_variables"
exec "$@")";

// Commands and variables may hold secrets. They go through the environment, since anyone on the node can read
// a command line.
[[noreturn]] void becomeJob(const StartJob& job) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    auto words = job.command;
    if (job.setup.empty()) {
        for (const auto& entry : job.env) {
            const auto [name, value] = splitAssignment(entry);
            setenv(name.c_str(), value.c_str(), 1);
        }
    } else {
        setenv("RDMASCOPE_SETUP", job.setup.c_str(), 1);
        setenv("RDMASCOPE_VARIABLES", shellCommand(job.env).c_str(), 1);
        words.insert(words.begin(), {"bash", "-lc", setupScript, "setup"});
    }
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    execvp(arguments[0], arguments.data());
    fmt::print(stderr, "{}\n", systemFailure("run " + words[0]).cause);
    _exit(127);
}

// True when a child has ended, and false when the job is to end. Our input is the agent's, so we see the
// controller hang up even if the agent is frozen; it is then woken, to end too.
bool awaitChild(const Descriptor& signals, pid_t agent) {
    std::array<pollfd, 2> waiting{{{signals.get(), POLLIN, 0}, {STDIN_FILENO, POLLRDHUP, 0}}};
    if (poll(waiting.data(), waiting.size(), -1) < 0) return true;
    if (waiting[1].revents != 0) {
        if (getppid() == agent) kill(agent, SIGCONT);
        return false;
    }
    signalfd_siginfo received{};
    return read(signals.get(), &received, sizeof received) < 0 || received.ssi_signo == SIGCHLD;
}

[[noreturn]] void keep(const StartJob& job, pid_t agent, const std::string& scratch) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGCHLD, SIGTERM, SIGHUP, SIGINT}) sigaddset(&signals, number);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != agent) _exit(1);

    const pid_t first = fork();
    if (first == 0) becomeJob(job);
    const Descriptor signalled(signalfd(-1, &signals, SFD_CLOEXEC));
    int result = 128 + SIGKILL;
    while (first > 0 && awaitChild(signalled, agent)) {
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
            if (ended == first) result = shellStatus(status);
        // A daemon outlives the command that started it, but nothing outlives one that failed.
        if (ended < 0 || (result != 0 && kill(first, 0) != 0)) break;
    }
    killDescendants();
    if (std::error_code ignored; getppid() != agent) std::filesystem::remove_all(scratch, ignored);
    _exit(result);
}

} // namespace

Keeper::Keeper(const StartJob& job, const std::vector<int>& cpus, const std::string& scratch) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error(systemFailure("start a job", "pipe2"));
    m_output = Descriptor(ends[0]);
    const Descriptor input(ends[1]);
    const pid_t agent = getpid();
    m_pid = fork();
    if (m_pid < 0) throw Error(systemFailure("start a job", "fork"));
    if (m_pid > 0) return;

    setsid();
    setAffinity(cpusAwayFrom(cpus, job.measuringCpus));
    setenv("TMPDIR", scratch.c_str(), 1);

    dup2(input.get(), STDOUT_FILENO);
    dup2(input.get(), STDERR_FILENO);
    closeOtherDescriptors();
    keep(job, agent, scratch);
}

Keeper::~Keeper() {
    end();
    wait();
}

void Keeper::end() const {
    if (m_pid > 0) kill(m_pid, SIGTERM);
}

int Keeper::wait() {
    int status = 0;
    if (m_pid > 0) waitpid(std::exchange(m_pid, -1), &status, 0);
    return shellStatus(status);
}

} // namespace rdmascope
