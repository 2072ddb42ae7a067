#include "core/engine/meeting.h"

#include "core/engine/facts.h"
#include "core/engine/mpirun.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <random>

namespace rdmascope {
namespace {

constexpr Seconds connectingTime{20}; // beyond the step's timeout
constexpr Seconds launchingTime{60};
constexpr Seconds snapshotTime{10};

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

Task<> Meeting::launch() {
    for (const auto& end : m_step.ends) {
        auto agent = co_await m_venue.fleet.agentOn(end.node);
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

void Meeting::launchMpi() {
    const std::size_t ranks = *m_step.settings.integer("ranks");
    const auto first = newJobIds(ranks * m_agents.size());
    for (JobId rank = 0; rank < ranks * m_agents.size(); ++rank)
        m_processes.emplace_back(m_agents[rank / ranks], first + rank, rank / ranks);
    std::vector<Hello> hellos;
    for (const auto& agent : m_agents) hellos.push_back(*agent->hello);
    auto& mpirun = m_helpers.emplace_back(m_agents.front());
    const auto words = mpirunWords(m_step, m_nodes, hellos, mpirun.id(), first);
    m_command = shellCommand(words);
    const auto& end = m_step.ends.front();
    m_venue.log(end.node, m_command);
    mpirun.start(withInstallation(*m_nodes.front()->mpi, words), m_step.settingsOf(end), end.cpus);
}

void Meeting::startDaemon(const Launch& request) {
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
    m_helpers.emplace_back(m_agents[i])
        .start(withInstallation(*m_nodes[i]->mpi, {"sh", "-c", command}), m_step.settingsOf(m_step.ends[i]),
               m_step.ends[i].cpus);
}

void Meeting::hearHelper(Job& job, const Message& message) {
    if (const auto* output = std::get_if<JobOutput>(&message)) {
        for (const auto& line : split(output->text, "\n"))
            if (!isVerbosity(line)) m_venue.log(job.agent().node, line);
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

void Meeting::hear(Process& process, Message message) {
    const auto& node = process.job.agent().node;
    if (auto* measured = std::get_if<Measured>(&message)) {
        if (m_visited && !m_enough) m_enough = !m_visited(std::move(measured->visit));
    } else if (std::holds_alternative<Address>(message)) {
        (process.end == 0 ? m_processes.back() : m_processes.front()).job.send(message);
    } else if (auto* connected = std::get_if<Connected>(&message)) {
        process.connected = std::move(*connected);
    } else if (std::holds_alternative<Finished>(message)) {
        process.finished = true;
    } else if (const auto* output = std::get_if<JobOutput>(&message)) {
        m_venue.log(node, output->text);
    } else if (auto* failed = std::get_if<Failed>(&message)) {
        failed->failure.node = node;
        throw Error(failed->failure);
    } else if (const auto* exited = std::get_if<JobExited>(&message)) {
        throw Error(
            process.job.exitFailure(isMpi() ? "An MPI rank" : "The measuring process", exited->status));
    }
}

// The leader keeps the step's own timeout. This one is for a process that has itself stopped.
Task<> Meeting::hearUntil(std::function<bool()> done, Seconds patience, std::string_view awaited) {
    const auto anyNews = [this] {
        return std::ranges::any_of(m_processes,
                                   [](const Process& process) { return process.job.hasNews(); }) ||
               std::ranges::any_of(m_helpers, &Job::hasNews);
    };
    for (auto deadline = after(patience); !done();) {
        const bool heard = co_await m_venue.loop.until(anyNews, deadline);
        if (!heard) {
            const auto silent =
                std::ranges::find_if(m_processes, [](const Process& process) { return !process.connected; });
            const bool launching = isMpi() && silent != m_processes.end();
            throw Error(Failure{
                launching ? FailureKind::MpiEnvironment : FailureKind::NodeLost,
                (silent == m_processes.end() ? m_processes.front() : *silent).job.agent().node,
                fmt::format("{} did not {} within {:.0f} s.", launching ? "MPI" : "The measuring process",
                            awaited, patience.count()),
                launching ? "Check that the nodes reach each other by TCP; the run's log has mpirun's output."
                          : "Check the node's load."});
        }
        for (auto& process : m_processes)
            while (auto message = process.job.take()) {
                if (std::holds_alternative<Measured>(*message)) deadline = after(patience);
                hear(process, std::move(*message));
            }
        for (auto& helper : m_helpers)
            while (const auto message = helper.take()) hearHelper(helper, *message);
    }
}

Task<> Meeting::connect(Step step, Sitting sitting) {
    m_step = std::move(step);
    m_sitting = sitting;
    m_before.clear();
    m_after.clear();
    if (m_processes.empty()) co_await launch();
    const auto token = randomToken();
    for (auto& process : m_processes) {
        process.connected.reset();
        if (std::exchange(process.finished, false))
            process.job.send(Finished{}); // which frees the last connection
        process.job.send(Measure{m_step, process.end, token, sitting});
    }
    const auto allConnected = [this] {
        return std::ranges::all_of(m_processes,
                                   [](const Process& process) { return process.connected.has_value(); });
    };
    co_await hearUntil(allConnected,
                       m_step.settings.duration("timeout") + (isMpi() ? launchingTime : connectingTime),
                       "get ready");
    m_before = co_await takeSnapshots();
}

Task<> Meeting::measure(std::function<bool(Visit)> visited) {
    m_visited = std::move(visited);
    m_enough = false;
    for (auto process = m_processes.rbegin(); process != m_processes.rend(); ++process)
        process->job.send(Go{});
    const auto over = [this] { return m_enough || std::ranges::all_of(m_processes, &Process::finished); };
    const auto patience =
        Seconds(20) + m_step.settings.duration("timeout") * 10 + m_sitting.budget / m_sitting.passes * 3;
    co_await hearUntil(over, patience, "report");
}

Task<std::vector<std::optional<Snapshot>>> Meeting::takeSnapshots() {
    std::list<Job> requests;
    for (std::size_t end = 0; end < m_agents.size(); ++end) {
        TakeSnapshot request;
        for (const auto& process : m_processes)
            if (process.end == end && process.connected) request.pids.push_back(process.connected->pid);
        requests.emplace_back(m_agents[end]).send(request);
    }
    co_await m_venue.loop.until([&] { return std::ranges::all_of(requests, &Job::hasNews); },
                                after(snapshotTime));
    std::vector<std::optional<Snapshot>> snapshots;
    for (auto& request : requests) {
        auto answer = request.agent().lost ? std::nullopt : request.take();
        auto* snapshot = answer ? std::get_if<Snapshot>(&*answer) : nullptr;
        snapshots.push_back(snapshot ? std::optional(std::move(*snapshot)) : std::nullopt);
    }
    co_return snapshots;
}

Task<> Meeting::readCounters() {
    m_after = co_await takeSnapshots();
}

std::vector<EndFacts> Meeting::facts() const {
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

Task<Failure> Meeting::rootCause(Failure first) {
    // mpirun takes a moment to say why a rank died. A snapshot's round trip brings in all other news.
    const auto mpirunEnded = [this] {
        const auto& mpirun = m_helpers.front();
        const auto isExit = [](const Message& message) { return std::holds_alternative<JobExited>(message); };
        return mpirun.agent().lost || std::ranges::any_of(mpirun.agent().mail.at(mpirun.id()), isExit);
    };
    if (!m_helpers.empty() && remoteness(first) == 2 && first.code == 0)
        co_await m_venue.loop.until(mpirunEnded, after(Seconds(4)));
    else if (!m_processes.empty() && remoteness(first) > 0)
        co_await m_venue.loop.sleep(Seconds(0.05));
    co_await readCounters();

    const auto consider = [&](Job& job, auto hearOne) {
        for (bool more = true; more;) try {
                auto message = job.take();
                more = message.has_value();
                if (more && !std::holds_alternative<Launch>(*message)) hearOne(std::move(*message));
            } catch (const Error& error) {
                const auto& failure = error.failure();
                if (remoteness(failure) < remoteness(first) ||
                    (first.code == 0 && failure.code.value_or(0) != 0))
                    first = failure;
                more = remoteness(failure) != 0;
            }
    };
    for (auto& process : m_processes)
        consider(process.job, [&](Message message) { hear(process, std::move(message)); });
    for (auto& helper : m_helpers)
        consider(helper, [&](const Message& message) { hearHelper(helper, message); });
    co_return first;
}

Task<> Meeting::close() {
    m_processes.clear();
    if (m_helpers.empty()) co_return;
    auto& mpirun = m_helpers.front();
    for (const auto deadline = after(Seconds(5)); !mpirun.agent().lost;) {
        const bool heard = co_await m_venue.loop.until([&] { return mpirun.hasNews(); }, deadline);
        if (!heard || mpirun.agent().lost || std::holds_alternative<JobExited>(*mpirun.take())) break;
    }
}

SeriesStarted Meeting::launchFacts(std::size_t series) const {
    SeriesStarted started{.series = series, .launchCommand = m_command};
    if (!isMpi()) return started;
    auto parameters = mpiParametersOf(m_step, m_nodes);
    started.mpiParameters = std::move(parameters.mca);
    started.mpiParameters.merge(parameters.env.front());
    return started;
}

} // namespace rdmascope
