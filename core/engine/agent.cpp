#include "core/engine/agent.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

namespace rdmascope {
namespace {

constexpr int beatsUntilSilent = 2;
constexpr int mostUnansweredBeats = 6;
constexpr auto longestSharedSilence = agentSilenceLimit - Seconds(3);
constexpr Seconds timeToLearnAgentsFate{30};
constexpr std::size_t mostKeptOutput = 8U << 20U;

std::string lastLines(const std::string& output) {
    constexpr std::ptrdiff_t most = 3;
    const auto lines = split(output, "\n");
    return join({lines.end() - std::min(most, std::ssize(lines)), lines.end()}, " ");
}

// A sentence to add to a cause; empty if nothing was said.
std::string quotation(const std::string& said) {
    constexpr std::size_t longest = 400;
    auto text = join(split(said), " ");
    if (text.size() > longest) text = text.substr(0, text.rfind(' ', longest));
    return text.empty() ? "" : fmt::format(" It said: \"{}\"", text);
}

std::string describeExit(int status) {
    constexpr int signalBase = 128, signalCount = 32; // as a shell gives it
    const int signal = status - signalBase;
    if (signal > 0 && signal < signalCount)
        return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
    return status == 0 ? "ended unexpectedly" : fmt::format("ended with status {}", status);
}

} // namespace

Agent::Agent(Loop& loop, std::string name, std::unique_ptr<Link> link, std::function<void()> fellSilent)
    : node(std::move(name)),
      m_link(std::move(link)),
      m_fellSilent(std::move(fellSilent)),
      m_listening(listen(loop)) {}

bool Agent::answers() const {
    return !lost && m_unansweredBeats < beatsUntilSilent;
}

void Agent::abandonConnection() {
    m_listening.reset();
    if (!lost) lose("The connection to it was lost.", true);
}

void Agent::lose(std::string cause, bool connection) {
    lost = Failure{FailureKind::NodeLost, node, std::move(cause),
                   "Check that the node is up and reachable, then go on with --resume."};
    connectionLost = connection;
    m_link.reset();
}

void Agent::send(JobId job, const Message& message) {
    if (!lost) m_link->write(encodeMessage(job, message));
}

void Agent::sort(const std::string& line) {
    auto envelope = decodeMessage(line);
    if (!envelope) return; // what a site's scripts print in the background
    if (auto* greeting = std::get_if<Hello>(&envelope->message)) hello = std::move(*greeting);
    if (const auto box = mail.find(envelope->job); box != mail.end())
        box->second.push_back(std::move(envelope->message));
}

Task<> Agent::listen(Loop& loop) {
    std::string received;
    // This machine slept, or this process was stopped, for so long that the agent will have given up.
    std::optional<Deadline> backFromLongAbsence;
    const auto awayTooLong = [&] {
        return backFromLongAbsence && loop.now() - *backFromLongAbsence < timeToLearnAgentsFate;
    };
    for (auto lastBeat = loop.now();;) {
        co_await loop.until([this] { return !m_link->output.empty() || m_link->closed; },
                            lastBeat + heartbeatInterval);
        if (loop.now() - lastBeat > longestSharedSilence) backFromLongAbsence = loop.now();
        if (!answers()) m_lastSilent = loop.now();
        if (!m_link->output.empty()) {
            m_unansweredBeats = 0;
            m_waitsLonger = false;
        }
        received += std::exchange(m_link->output, {});
        for (const auto& line : takeLines(received)) sort(line);
        if (m_link->closed) break;
        if (loop.now() < lastBeat + heartbeatInterval) continue;
        const auto silence = heartbeatInterval * m_unansweredBeats;
        const auto limit =
            m_waitsLonger && !awayTooLong() ? longestSharedSilence : heartbeatInterval * mostUnansweredBeats;
        if (silence >= limit)
            co_return lose(fmt::format("Its agent has not answered for {:g} s.", silence.count()), true);
        send(0, Heartbeat{});
        lastBeat = loop.now();
        if (++m_unansweredBeats == beatsUntilSilent) m_fellSilent();
    }
    if (awayTooLong() || m_link->dropped())
        lose("The connection to it was lost.", true);
    else
        lose("Its agent ended, or the connection to it closed." + quotation(lastLines(m_link->errors)),
             false);
}

Task<bool> waitWhileAnswering(Loop& loop, const Agents& agents, std::function<bool()> condition,
                              Seconds& left) {
    while (left > std::chrono::microseconds(1)) {
        const auto start = loop.now();
        const bool met = co_await loop.until(condition, start + std::min(left, heartbeatInterval));
        if (std::ranges::all_of(agents, &Agent::answers))
            left -= std::min(loop.now() - start, heartbeatInterval);
        if (met) co_return true;
    }
    co_return false;
}

JobId newJobIds(std::size_t count) {
    static std::atomic<JobId> next = 1;
    return next.fetch_add(static_cast<JobId>(count));
}

Job::Job(std::shared_ptr<Agent> agent, JobId id)
    : m_agent(std::move(agent)), m_id(id), m_mail(m_agent->mail[id]) {}

Job::~Job() {
    send(EndJob{});
    m_agent->mail.erase(m_id);
}

void Job::startWorker(const Settings& settings, std::vector<int> measuringCpus) {
    const auto& hello = *m_agent->hello;
    send(StartJob{{hello.folder + "/rdmascope-agent", "job", std::to_string(m_id), hello.scratch},
                  settings[key::env],
                  settings[key::setup],
                  std::move(measuringCpus)});
}

bool Job::exitIsInMail() const {
    return std::ranges::any_of(
        m_mail, [](const Message& message) { return std::holds_alternative<JobExited>(message); });
}

std::optional<Message> Job::take() {
    if (m_mail.empty() && m_agent->connectionLost) throw ConnectionLost(*m_agent->lost);
    if (m_mail.empty() && m_agent->lost) throw Error(*m_agent->lost);
    if (m_mail.empty()) return std::nullopt;
    auto message = std::move(m_mail.front());
    m_mail.pop_front();
    if (const auto* printed = std::get_if<JobOutput>(&message); printed && output.size() < mostKeptOutput)
        output += printed->text;
    return message;
}

Failure Job::exitFailure(std::string_view what, int status, const std::string& reason) const {
    const auto said = reason.empty() ? lastLines(output) : reason;
    return {.kind = FailureKind::NodeLost,
            .node = m_agent->node,
            .cause = fmt::format("{} {}.{}", what, describeExit(status), quotation(said)),
            .nextStep = "Look at the run's log and the node's dmesg, then run again.",
            .code = status};
}

} // namespace rdmascope
