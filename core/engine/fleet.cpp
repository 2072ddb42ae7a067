#include "core/engine/fleet.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

constexpr Seconds greetingTime{20};
constexpr Seconds probeTime{60};

Settings siteOf(const Settings& settings) {
    Settings site;
    for (const auto* name : {"launcher", "jump", "slurm-job", "slurm-options"})
        if (settings.has(name)) valueOrThrow(site.set(name, settings.text(name)));
    return site;
}

} // namespace

Task<Plan> Fleet::gather(Plan plan) {
    const auto site = siteOf(plan.settings);
    const bool slurm = site.text("launcher") == "slurm";
    const auto asked = slurm && plan.nodes.empty() ? plan.nodes : nodesOf(plan);
    // An allocation is made for its nodes, so others need another.
    if (!m_connector || site != m_site || (slurm && asked != m_asked)) {
        m_members.clear();
        m_connector.reset();
        auto connector = std::make_unique<Connector>(m_loop, m_prompter, site);
        auto granted = co_await connector->prepare(asked);
        m_granted = valueOrThrow(std::move(granted));
        m_connector = std::move(connector);
        m_site = site;
        m_asked = asked;
    }
    if (asked.empty()) plan.nodes = m_granted;

    const auto nodes = nodesOf(plan);
    std::erase_if(m_members, [&](const auto& entry) {
        const auto& [node, member] = entry;
        return std::ranges::count(nodes, node) == 0 || member.failure || (member.agent && member.agent->lost);
    });
    for (const auto& node : nodes) {
        auto& member = m_members[node];
        if (!member.login) member.login.emplace(logIn(member, node));
    }
    co_return plan;
}

void Fleet::abandonLogins() {
    std::erase_if(m_members, [](const auto& entry) { return !entry.second.agent; });
}

Task<> Fleet::logIn(Member& member, std::string node) {
    auto link = co_await m_connector->open(node);
    if (!link) {
        member.failure = link.error();
        co_return;
    }
    const auto agent = std::make_shared<Agent>(m_loop, node, std::move(*link));
    co_await m_loop.until([&] { return agent->hello || agent->lost; }, after(greetingTime));
    if (agent->hello) {
        member.agent = agent;
        co_return;
    }
    member.failure = agent->lost.value_or(Failure{.node = node, .cause = "Its agent did not start."});
    member.failure->kind = FailureKind::Deployment;
}

Task<std::shared_ptr<Agent>> Fleet::agentOn(std::string node) {
    const auto& member = m_members.at(node);
    co_await m_loop.until([&] { return member.agent || member.failure; });
    if (member.failure) throw Error(*member.failure);
    if (member.agent->lost) throw Error(*member.agent->lost);
    co_return member.agent;
}

Task<Inventory> Fleet::ask(std::string node, Settings settings, Message request) {
    auto agent = co_await agentOn(node);
    Job job(agent);
    job.startWorker(settings);
    job.send(request);
    for (const auto deadline = after(probeTime);;) {
        const bool answered = co_await m_loop.until([&] { return job.hasNews(); }, deadline);
        if (!answered)
            throw Error(Failure{FailureKind::NodeLost, node,
                                fmt::format("Probing it took over {:g} s.", probeTime.count()),
                                "A driver or --setup may be hanging; try ibv_devinfo there."});
        auto message = *job.take();
        if (auto* probed = std::get_if<Probed>(&message)) {
            probed->inventory.node = node;
            co_return std::move(probed->inventory);
        }
        if (auto* failed = std::get_if<Failed>(&message)) {
            failed->failure.node = node;
            throw Error(failed->failure);
        }
        if (const auto* exited = std::get_if<JobExited>(&message)) {
            auto failure = job.exitFailure("The probe", exited->status);
            failure.kind = FailureKind::Deployment;
            if (settings.has("setup")) failure.nextStep = "Check --setup.";
            throw Error(failure);
        }
    }
}

Task<Inventory> Fleet::probe(std::string node, Settings settings) {
    return ask(std::move(node), std::move(settings), Probe{});
}

Task<MpiInstallation> Fleet::probeMpi(std::string node, Settings settings) {
    const Message request = ProbeMpi{settings.text("mpi-prefix"), settings.has("mca")};
    const auto inventory = co_await ask(node, settings, request);
    co_return inventory.mpi.value_or(MpiInstallation{});
}

Task<std::string> Fleet::outputOf(std::string node, std::vector<std::string> command, Settings settings) {
    auto agent = co_await agentOn(node);
    Job job(agent);
    job.start(command, settings);
    for (const auto deadline = after(probeTime);;) {
        const bool answered = co_await m_loop.until([&] { return job.hasNews(); }, deadline);
        if (!answered)
            throw Error(Failure{FailureKind::System, node,
                                fmt::format("{} took over {:g} s.", command.back(), probeTime.count())});
        const auto message = *job.take();
        const auto* exited = std::get_if<JobExited>(&message);
        if (exited && exited->status == 0) co_return job.output;
        if (exited) throw Error(job.exitFailure(command.back(), exited->status));
    }
}

} // namespace rdmascope
