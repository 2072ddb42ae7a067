#include "core/link/connector.h"

#include "core/link/deploy.h"
#include "core/link/libsshlauncher.h"
#include "core/link/opensshlauncher.h"
#include "core/link/process.h"
#include "core/link/slurmlauncher.h"
#include "core/model/plan.h"

#include <sys/resource.h>

#include <algorithm>

namespace rdmascope {
namespace {

// The usual soft limit of 1,024 is reached with a few hundred nodes.
void raiseDescriptorLimit() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, mostNodes * 8));
    setrlimit(RLIMIT_NOFILE, &limit);
}

} // namespace

struct Connector::State {
    // Lives while logins are in progress. When the last ends, the launcher forgets their secrets.
    class Activity {
    public:
        explicit Activity(State& state) : m_state(state) { ++m_state.active; }
        Activity(const Activity&) = delete;
        ~Activity() {
            if (--m_state.active > 0) return;
            m_state.launcher->rest();
            m_state.agents.clear();
        }

    private:
        State& m_state;
    };

    Loop& loop;
    std::unique_ptr<Launcher> launcher;
    SlurmLauncher* slurm = nullptr;
    std::map<std::filesystem::path, AgentFiles> agents;
    Gate uploads{loop, 16};
    int active = 0;
    std::unique_ptr<Activity> prepared; // keeps the login node's password from prepare() to open()

    const AgentFiles& agentsFor(const Platform& platform) {
        const auto folder = valueOrThrow(agentFolderFor(platform, agentRoot()));
        if (!agents.contains(folder)) agents[folder] = AgentFiles::read(folder);
        return agents[folder];
    }

    std::unique_ptr<Link> openLocal() const {
        const auto folder = valueOrThrow(agentFolderFor(Platform::ofThisBuild(), agentRoot()));
        return std::make_unique<ProcessLink>(loop, std::vector<std::string>{folder / nodeAgentName, "serve"});
    }

    Task<std::unique_ptr<Link>> openRemote(std::string node) {
        const Activity activity(*this);
        prepared.reset();
        auto link = co_await launcher->openShell(node);
        const auto greeting = co_await nextReply(loop, *link, never);
        co_await startAgent(loop, *link, agentsFor(Platform::parse(greeting.value_or(""))), uploads);
        co_return link;
    }
};

Connector::Connector(Loop& loop, Prompter& prompter, Settings site) : m_state(new State{loop}) {
    raiseDescriptorLimit();
    if (const auto name = site.text("launcher"); name == "slurm") {
        auto slurm = std::make_unique<SlurmLauncher>(loop, prompter, std::move(site));
        m_state->slurm = slurm.get();
        m_state->launcher = std::move(slurm);
    } else if (name == "ssh") {
        m_state->launcher = makeOpensshLauncher(loop, prompter, site.text("jump"));
    } else {
        m_state->launcher = makeLibsshLauncher(loop, prompter, site.text("jump"), false);
    }
}

Connector::~Connector() {
    m_state->prepared.reset();
}

Task<Result<std::vector<std::string>>> Connector::prepare(std::vector<std::string> nodes) {
    auto remote = nodes;
    std::erase_if(remote, isLocalNode);
    if (m_state->slurm == nullptr) co_return nodes;
    try {
        auto activity = std::make_unique<State::Activity>(*m_state);
        const auto granted = co_await m_state->slurm->prepare(remote);
        m_state->prepared = std::move(activity);
        co_return remote.empty() ? granted : nodes;
    } catch (const Error& error) {
        co_return tl::unexpected(error.failure());
    }
}

Task<Result<std::unique_ptr<Link>>> Connector::open(std::string node) {
    try {
        if (isLocalNode(node)) co_return m_state->openLocal();
        co_return co_await m_state->openRemote(node);
    } catch (const Error& error) {
        auto failure = error.failure();
        failure.node = node;
        co_return tl::unexpected(failure);
    }
}

} // namespace rdmascope
