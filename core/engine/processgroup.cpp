#include "core/engine/processgroup.h"

#include "core/base/text.h"
#include "core/engine/facts.h"
#include "core/planning/openmpi/mpirun.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <random>

namespace rdmascope {
namespace {

constexpr Seconds connectingTime{20}; // beyond the step's timeout
constexpr Seconds launchingTime{60};
constexpr Seconds shortestFreeze{3}; // some kernels count a busy process's CPU time only once a second

std::uint64_t randomToken() {
    std::random_device device;
    return std::uint64_t{device()} << 32U | device();
}

// The lower, the more likely that it is a cause and not an effect.
int remoteness(const Failure& failure) {
    if (failure.kind == FailureKind::Stalled || failure.kind == FailureKind::Unreachable)
        return failure.bytes ? 3 : 4;
    if (failure.kind == FailureKind::NodeLost) return failure.code ? 2 : 0;
    return 1;
}

Failure frozenFailure(const std::string& node, bool mpi) {
    return {FailureKind::NodeLost, node,
            mpi ? "An MPI rank is frozen: it gets no CPU time."
                : "The measuring process is frozen: it gets no CPU time.",
            "See whether it was stopped or suspended, and look at the node's dmesg."};
}

} // namespace

bool launchAlike(const Step& one, const Step& other, const NodeViews& nodes) {
    const auto alike = [&](const End& a, const End& b) {
        return a.node == b.node && a.cpus == b.cpus && a.own == b.own;
    };
    if (one.mpiPath != other.mpiPath || one.variant != other.variant || one.settings != other.settings ||
        !std::ranges::equal(one.ends, other.ends, alike))
        return false;
    return one.mpiPath.empty() || mpiParametersOf(one, nodes).env == mpiParametersOf(other, nodes).env;
}

Task<> ProcessGroup::launch() {
    for (const auto& end : m_step.ends) {
        auto agent = co_await m_context.fleet.agentOn(end.node);
        m_agents.push_back(std::move(agent));
    }
    if (isMpi()) {
        launchMpi();
        co_return;
    }
    for (std::size_t i = 0; i < m_agents.size(); ++i)
        m_processes.emplace_back(m_agents[i], newJobIds(), i)
            .job.startWorker(m_step.settingsOf(m_step.ends[i]), m_step.ends[i].cpus);
}

void ProcessGroup::launchMpi() {
    const std::size_t ranks = m_step.settings[key::ranks];
    const auto first = newJobIds(ranks * m_agents.size());
    for (JobId rank = 0; rank < ranks * m_agents.size(); ++rank)
        m_processes.emplace_back(m_agents[rank / ranks], first + rank, rank / ranks);
    std::vector<Hello> hellos;
    for (const auto& agent : m_agents) hellos.push_back(*agent->hello);
    auto& mpirun = m_helpers.emplace_back(m_agents.front());
    const auto words = mpirunWords(m_step, m_nodes, hellos, mpirun.id(), first);
    m_command = shellCommand(words);
    m_context.log(m_step.from(), m_command);
    startHelper(mpirun, 0, words);
}

void ProcessGroup::startHelper(Job& job, std::size_t end, const std::vector<std::string>& command) const {
    job.send(StartJob{withInstallation(*m_nodes[end]->mpi, command), launchVariables(m_step, m_nodes, end),
                      m_step.settingsOf(m_step.ends[end])[key::setup], m_step.ends[end].cpus});
}

void ProcessGroup::startDaemon(const Launch& request) {
    const auto hosts = mpiHostNames(m_nodes);
    const std::size_t i = std::ranges::find(hosts, request.host) - hosts.begin();
    if (i == hosts.size())
        throw Error(FailureKind::MpiEnvironment,
                    fmt::format("mpirun wants a daemon on {}, which is not in the plan.", request.host),
                    "Check the site's default hostfile.");
    // mpirun assumes that every node has the installation where it does.
    const auto prefixOf = [&](std::size_t node) {
        return std::filesystem::path(m_nodes[node]->mpi->mpirun).parent_path().parent_path().string();
    };
    const auto theirs = prefixOf(0) + "/", ours = prefixOf(i) + "/";
    auto command = request.command;
    // In the foreground, its messages and its exit status reach us.
    constexpr std::string_view detach = " --daemonize";
    if (const auto at = command.find(detach); at != std::string::npos) command.erase(at, detach.size());
    for (auto at = command.find(theirs); theirs != ours && at != std::string::npos;
         at = command.find(theirs, at + ours.size()))
        command.replace(at, theirs.size(), ours);
    startHelper(m_helpers.emplace_back(m_agents[i]), i, {"sh", "-c", command});
}

void ProcessGroup::hearHelper(Job& job, const Message& message) {
    if (const auto* output = std::get_if<JobOutput>(&message)) {
        for (const auto& line : split(output->text, "\n"))
            if (!isVerbosity(line)) m_context.log(job.agent().node, line);
    } else if (const auto* request = std::get_if<Launch>(&message)) {
        startDaemon(*request);
    } else if (const auto* failed = std::get_if<Failed>(&message)) {
        throw Error(failed->failure);
    } else if (const auto* exited = std::get_if<JobExited>(&message)) {
        const bool mpirun = &job == &m_helpers.front();
        if (!mpirun && exited->status == 0) return;
        auto failure = job.exitFailure(mpirun ? "mpirun" : "Open MPI's daemon", exited->status);
        if (!m_processes.front().connected) {
            failure.kind = FailureKind::MpiEnvironment;
            failure.nextStep = "The run's log has all of its output.";
        }
        throw Error(failure);
    }
}

void ProcessGroup::hear(Process& process, Message message) {
    const auto& node = process.job.agent().node;
    if (auto* measured = std::get_if<Measured>(&message)) {
        if (m_visited) m_visited(std::move(measured->visit));
    } else if (std::holds_alternative<Started>(message)) {
        process.started = true;
        if (&process == &m_processes.front()) m_leaderStart.heard = m_context.loop.now();
    } else if (std::holds_alternative<Moving>(message)) {
        m_lastMoving = m_context.loop.now();
    } else if (auto* quiet = std::get_if<Quiet>(&message)) {
        hearQuiet(std::move(quiet->failure));
    } else if (std::holds_alternative<Address>(message)) {
        (process.end == 0 ? m_processes.back() : m_processes.front()).job.send(message);
    } else if (auto* connected = std::get_if<Connected>(&message)) {
        process.connected = std::move(*connected);
    } else if (std::holds_alternative<Finished>(message)) {
        process.finished = true;
    } else if (const auto* output = std::get_if<JobOutput>(&message)) {
        m_context.log(node, output->text);
    } else if (auto* failed = std::get_if<Failed>(&message)) {
        failed->failure.node = node;
        throw Error(failed->failure);
    } else if (const auto* exited = std::get_if<JobExited>(&message)) {
        throw Error(
            process.job.exitFailure(isMpi() ? "An MPI rank" : "The measuring process", exited->status));
    }
}

// While an agent was out of our reach, its ranks may have been waiting for us. If it is a stall, the first
// rank will say so again.
void ProcessGroup::hearQuiet(Failure stall) const {
    auto lastExcuse = m_lastMoving;
    for (const auto& agent : m_agents) lastExcuse = std::max(lastExcuse, agent->lastSilent());
    if (m_context.loop.now() - lastExcuse < m_step.settings[key::timeout] + heartbeatInterval) return;
    // A collective stops on every rank, whichever node is at fault.
    if (!findTest(m_step.test)->isCollective()) stall.node = m_step.from();
    throw Error(std::move(stall));
}

// False if that long has passed without a visit.
Task<bool> ProcessGroup::hearUntil(std::function<bool()> done, Seconds timeLimit) {
    const auto anyNews = [&] {
        const auto hasNews = [](const Process& process) { return process.job.hasNews(); };
        return done() || std::ranges::any_of(m_processes, hasNews) ||
               std::ranges::any_of(m_helpers, &Job::hasNews);
    };
    for (auto left = timeLimit; !done();) {
        const bool heard = co_await waitWhileAnswering(m_context.loop, m_agents, anyNews, left);
        if (!heard) co_return false;
        for (auto& process : m_processes)
            while (auto message = process.job.take()) {
                if (std::holds_alternative<Measured>(*message)) left = timeLimit;
                hear(process, std::move(*message));
            }
        for (auto& helper : m_helpers)
            while (const auto message = helper.take()) hearHelper(helper, *message);
    }
    co_return true;
}

Failure ProcessGroup::notReadyFailure(Seconds timeLimit) const {
    auto late = std::ranges::find_if(m_processes, [](const Process& process) { return !process.connected; });
    if (late == m_processes.end())
        late = std::ranges::find(std::next(m_processes.begin()), late, false, &Process::started);
    const auto& node = late->job.agent().node;
    if (isMpi() && !late->connected)
        return {FailureKind::MpiEnvironment, node,
                fmt::format("MPI did not get ready within {:.0f} s.", timeLimit.count()),
                "Check that the nodes reach each other by TCP; the run's log has mpirun's output."};
    return {FailureKind::NodeLost, node,
            fmt::format("The measuring process did not get ready within {:.0f} s.", timeLimit.count()),
            "Check the node's load."};
}

Task<> ProcessGroup::connect(Step step, RoundSpec roundSpec) {
    m_step = std::move(step);
    m_roundSpec = roundSpec;
    m_visited = nullptr;

    m_before.clear();
    m_after.clear();
    if (m_processes.empty()) co_await launch();
    const auto token = randomToken();
    for (auto& process : m_processes) {
        process.connected.reset();
        process.started = false;
        if (std::exchange(process.finished, false))
            process.job.send(Finished{}); // which frees the last connection
        process.job.send(Measure{m_step, process.end, token, roundSpec});
    }
    const auto allConnected = [this] {
        return std::ranges::all_of(m_processes,
                                   [](const Process& process) { return process.connected.has_value(); });
    };
    const auto timeLimit = m_step.settings[key::timeout] + (isMpi() ? launchingTime : connectingTime);
    const bool connected = co_await hearUntil(allConnected, timeLimit);
    if (!connected) throw Error(notReadyFailure(timeLimit));
    m_before = co_await takeSnapshots();
}

Task<> ProcessGroup::measure(std::function<void(Visit)> visited, std::function<bool()> wanted) {
    m_visited = std::move(visited);
    // The leader goes last, or it would take a delay on the way to another node for a stall.
    auto& leader = m_processes.front().job;
    const auto firstFollower = std::next(m_processes.begin());
    std::for_each(firstFollower, m_processes.end(), [](Process& follower) { follower.job.send(Go{}); });
    const auto following = [&] {
        return std::ranges::all_of(firstFollower, m_processes.end(), &Process::started);
    };
    const bool started = co_await hearUntil(following, connectingTime);
    if (!started) throw Error(notReadyFailure(connectingTime));
    leader.send(Go{});
    m_leaderStart.ordered = m_context.loop.now();

    const auto finished = [this] { return std::ranges::all_of(m_processes, &Process::finished); };
    const auto over = [&] { return finished() || !wanted(); };
    co_await awaitWithLeaderAlive(over);
    if (!m_processes.front().finished) leader.send(Stop{});
    co_await awaitWithLeaderAlive(finished);
}

// However long one message takes, it is for the leader to call it a stall. That needs a leader that runs.
Task<> ProcessGroup::awaitWithLeaderAlive(std::function<bool()> done) {
    const auto limit = std::max(m_step.settings[key::timeout], shortestFreeze);
    const auto interval = limit / 4;
    Nanoseconds ran{};
    for (Seconds frozen{}; frozen < limit;) {
        const bool met = co_await hearUntil(done, interval);
        if (met) co_return;
        const auto snapshots = co_await takeSnapshots(false);
        if (!snapshots.front()) continue; // its agent is lost, as we are about to hear
        const auto& load = snapshots.front()->loads.front();
        const bool idle = load.stopped || (load.ran > Nanoseconds(0) && load.ran == ran);
        frozen = idle ? frozen + interval : Seconds(0);
        ran = load.ran;
    }
    // A leader that has finished sleeps, and one of the others is the one that we wait for.
    const auto late = std::ranges::find(m_processes, false, &Process::finished);
    if (late != m_processes.end()) throw Error(frozenFailure(late->job.agent().node, isMpi()));
}

Task<std::vector<std::optional<Snapshot>>> ProcessGroup::takeSnapshots(bool withCounters) {
    std::list<Job> requests;
    for (std::size_t end = 0; end < m_agents.size(); ++end) {
        TakeSnapshot request{.withCounters = withCounters};
        for (const auto& process : m_processes)
            if (process.end == end && process.connected) request.pids.push_back(process.connected->pid);
        requests.emplace_back(m_agents[end]).send(request);
    }
    // An agent answers in order, so it does or else it is lost.
    co_await m_context.loop.until([&] { return std::ranges::all_of(requests, &Job::hasNews); });
    std::vector<std::optional<Snapshot>> snapshots;
    for (auto& request : requests) {
        auto answer = request.agent().lost ? std::nullopt : request.take();
        auto* snapshot = answer ? std::get_if<Snapshot>(&*answer) : nullptr;
        snapshots.push_back(snapshot ? std::optional(std::move(*snapshot)) : std::nullopt);
    }
    co_return snapshots;
}

Task<> ProcessGroup::readCounters() {
    m_after = co_await takeSnapshots();
}

std::vector<EndFacts> ProcessGroup::facts() const {
    std::vector<EndFacts> all(m_step.ends.size());
    for (const auto& process : m_processes) {
        if (!process.connected) continue;
        auto& facts = all[process.end];
        facts.processes.push_back(process.connected->process);
        if (facts.granted.empty()) facts.granted = process.connected->granted;
    }
    for (std::size_t end = 0; end < all.size(); ++end) {
        nameGrantedGid(all[end], m_step.ends[end], *m_nodes[end]);
        if (end < m_before.size() && end < m_after.size() && m_before[end] && m_after[end])
            addChanges(all[end], *m_before[end], *m_after[end]);
    }
    if (m_helpers.empty()) return all;
    all.front().granted.merge(reportedPath(m_helpers.front().output));
    // Without a list to include, the TCP BTL prints those that it excludes in the same words.
    if (m_step.mpiPath != "tcp") all.front().granted.erase("interfaces");
    return all;
}

Task<Failure> ProcessGroup::rootCause(Failure first) {
    // mpirun takes a moment to say why a rank died. A snapshot's round trip brings in all other news.
    const auto mpirunEnded = [this] {
        const auto& mpirun = m_helpers.front();
        const auto isExit = [](const Message& message) { return std::holds_alternative<JobExited>(message); };
        return mpirun.agent().lost || std::ranges::any_of(mpirun.agent().mail.at(mpirun.id()), isExit);
    };
    if (!m_helpers.empty() && remoteness(first) == 2 && first.code == 0)
        co_await m_context.loop.until(mpirunEnded, m_context.loop.after(Seconds(4)));
    else if (!m_processes.empty() && remoteness(first) > 0)
        co_await m_context.loop.sleep(Seconds(0.05));
    co_await readCounters();

    for (const auto& failure : otherFailures())
        if (remoteness(failure) < remoteness(first) || (first.code == 0 && failure.code.value_or(0) != 0))
            first = failure;
    if (const auto killed = killedRankFailure(); killed && remoteness(first) > 0) co_return *killed;
    if (const auto frozen = frozenProcess(); frozen && remoteness(first) > 2) co_return *frozen;
    co_return first;
}

// Reads all the mail that is left. Throws ConnectionLost, since any failure may be the echo of that.
std::vector<Failure> ProcessGroup::otherFailures() {
    std::vector<Failure> failures;
    const auto readAll = [&](Job& job, const std::function<void(Message)>& hearOne) {
        while (job.hasMail()) {
            try {
                auto message = *job.take();
                if (!std::holds_alternative<Launch>(message)) hearOne(std::move(message));
            } catch (const Error& error) {
                failures.push_back(error.failure());
            }
        }
    };
    for (auto& process : m_processes)
        readAll(process.job, [&](Message message) { hear(process, std::move(message)); });
    for (auto& helper : m_helpers)
        readAll(helper, [&](const Message& message) { hearHelper(helper, message); });
    for (const auto& agent : m_agents) {
        if (agent->connectionLost) throw ConnectionLost(*agent->lost);
        if (agent->lost) failures.push_back(*agent->lost);
    }
    return failures;
}

std::optional<Failure> ProcessGroup::frozenProcess() const {
    for (std::size_t end = 0; end < m_after.size(); ++end)
        if (m_after[end] && std::ranges::any_of(m_after[end]->loads, &ProcessLoad::stopped))
            return frozenFailure(m_step.ends[end].node, isMpi());
    return std::nullopt;
}

// mpirun ends with its rank's status, so by that alone it would seem to have been killed itself.
std::optional<Failure> ProcessGroup::killedRankFailure() const {
    const auto killed = m_helpers.empty() ? std::nullopt : killedRank(m_helpers.front().output);
    if (!killed || killed->first >= m_processes.size()) return std::nullopt;
    const auto& process = *std::next(m_processes.begin(), static_cast<std::ptrdiff_t>(killed->first));
    return Failure{process.connected ? FailureKind::NodeLost : FailureKind::MpiEnvironment,
                   process.job.agent().node, fmt::format("An MPI rank was killed by {}.", killed->second),
                   "Look at the run's log and the node's dmesg, then run again."};
}

Task<> ProcessGroup::close() {
    m_processes.clear();
    if (m_helpers.empty()) co_return;
    auto& mpirun = m_helpers.front();
    for (const auto deadline = m_context.loop.after(Seconds(5)); !mpirun.agent().lost;) {
        const bool heard = co_await m_context.loop.until([&] { return mpirun.hasNews(); }, deadline);
        if (!heard || mpirun.agent().lost || std::holds_alternative<JobExited>(*mpirun.take())) break;
    }
}

SeriesStarted ProcessGroup::launchFacts(std::size_t series) const {
    SeriesStarted started{.series = series, .launchCommand = m_command};
    if (!isMpi()) return started;
    auto parameters = mpiParametersOf(m_step, m_nodes);
    started.mpiParameters = std::move(parameters.mca);
    started.mpiParameters.merge(parameters.env.front());
    return started;
}

} // namespace rdmascope
