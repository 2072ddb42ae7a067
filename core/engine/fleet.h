// The nodes that the engine is connected to.
#pragma once

#include "core/engine/agent.h"
#include "core/link/connector.h"

namespace rdmascope {

class Fleet {
public:
    Fleet(Loop& loop, Prompter& prompter) : m_loop(loop), m_prompter(prompter) {}

    // Starts connecting to the plan's nodes, and lets go of all others. Under Slurm it may fill in the nodes.
    Task<Plan> gather(Plan plan);

    // Gives up the logins that are under way.
    void abandonLogins();

    // These throw Error for a node that cannot be reached.
    Task<std::shared_ptr<Agent>> agentOn(std::string node);
    Task<Inventory> probe(std::string node, Settings settings);
    Task<MpiInstallation> probeMpi(std::string node, Settings settings);
    Task<std::string> outputOf(std::string node, std::vector<std::string> command, Settings settings);

private:
    struct Member {
        std::shared_ptr<Agent> agent;
        std::optional<Failure> failure;
        std::optional<Task<>> login;
    };

    Task<> logIn(Member& member, std::string node);
    Task<Inventory> ask(std::string node, Settings settings, Message request);

    Loop& m_loop;
    Prompter& m_prompter;
    Settings m_site;
    std::vector<std::string> m_asked;
    std::vector<std::string> m_granted;
    std::unique_ptr<Connector> m_connector;
    std::map<std::string, Member> m_members;
};

} // namespace rdmascope
