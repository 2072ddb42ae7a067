#include "core/engine/agent.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

namespace rdmascope {
namespace {

// Counted in beats and not in seconds, so that a pause of our own is not held against the node.
constexpr int mostUnansweredBeats = 6;
constexpr std::size_t mostKeptOutput = 8U << 20U;

// Open MPI frames its messages with dashes, and the first framed one is usually the cause.
std::string tellingLines(const std::string& output) {
    constexpr std::size_t most = 400;
    const auto frame = output.find("-----\n");
    auto lines = split(frame == std::string::npos ? output : output.substr(frame + 6), "\n");
    if (frame == std::string::npos && lines.size() > 3) lines.erase(lines.begin(), lines.end() - 3);
    const auto text = join(split(join(lines, " ")), " ");
    const auto length =
        std::min(text.find("-----"), text.size() <= most ? text.size() : text.rfind(' ', most));
    return text.empty() ? "" : fmt::format(" It said: \"{}\"", trim(text.substr(0, length)));
}

} // namespace

Agent::Agent(Loop& loop, std::string name, std::unique_ptr<Link> link)
    : node(std::move(name)), m_link(std::move(link)), m_listening(listen(loop)) {}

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
    int unanswered = 0;
    for (auto beat = after(heartbeatInterval); unanswered <= mostUnansweredBeats;) {
        co_await loop.until([this] { return !m_link->output.empty() || m_link->closed; }, beat);
        if (!m_link->output.empty()) unanswered = 0;
        received += std::exchange(m_link->output, {});
        for (const auto& line : takeLines(received)) sort(line);
        if (m_link->closed) break;
        if (std::chrono::steady_clock::now() < beat) continue;
        send(0, Heartbeat{});
        ++unanswered;
        beat = after(heartbeatInterval);
    }
    lost = Failure{FailureKind::NodeLost, node,
                   m_link->closed
                       ? "Its agent ended, or the connection to it closed." + tellingLines(m_link->errors)
                       : fmt::format("Its agent has not answered for {} s.", mostUnansweredBeats),
                   "Check that the node is up and reachable, then run again."};
    m_link.reset();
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

void Job::start(std::vector<std::string> command, const Settings& settings, std::vector<int> measuringCpus) {
    send(
        StartJob{std::move(command), settings.list("env"), settings.text("setup"), std::move(measuringCpus)});
}

void Job::startWorker(const Settings& settings, std::vector<int> measuringCpus) {
    const auto& hello = *m_agent->hello;
    start({hello.folder + "/rdmascope-agent", "job", std::to_string(m_id), hello.scratch}, settings,
          std::move(measuringCpus));
}

std::optional<Message> Job::take() {
    if (m_mail.empty() && m_agent->lost) throw Error(*m_agent->lost);
    if (m_mail.empty()) return std::nullopt;
    auto message = std::move(m_mail.front());
    m_mail.pop_front();
    if (const auto* printed = std::get_if<JobOutput>(&message); printed && output.size() < mostKeptOutput)
        output += printed->text;
    return message;
}

Failure Job::exitFailure(std::string_view what, int status) const {
    const auto how = status > 128 && status < 160
                         ? fmt::format("was killed by signal {} ({})", status - 128, strsignal(status - 128))
                     : status != 0 ? fmt::format("ended with status {}", status)
                                   : "ended unexpectedly";
    return {.kind = FailureKind::NodeLost,
            .node = m_agent->node,
            .cause = fmt::format("{} {}.{}", what, how, tellingLines(output)),
            .nextStep = "Look at the run's log and the node's dmesg, then run again.",
            .code = status};
}

} // namespace rdmascope
