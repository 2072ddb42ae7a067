#include "app/gui/state/plandraft.h"

#include <algorithm>

namespace rdmascope {

void setSetting(Plan& plan, const std::string& node, const std::string& name, const std::string& value) {
    if (node.empty()) {
        for (auto& [other, own] : plan.perNode) own.erase(name);
        std::erase_if(plan.vary, [&](const Varied& varied) { return varied.name == name; });
    }
    auto& settings = node.empty() ? plan.settings : plan.perNode[node];
    settings.erase(name);
    if (!value.empty()) valueOrThrow(settings.set(name, value));
}

Settings settingsOn(const Plan& plan, const std::string& node) {
    const auto own = plan.perNode.find(node);
    return own == plan.perNode.end() ? plan.settings : plan.settings.with(own->second);
}

void PlanDraft::replacePlan(Plan plan) {
    std::erase_if(plan.perNode, [](const auto& entry) { return entry.second.empty(); });
    if (plan.nodes == std::vector<std::string>{"local"}) plan.nodes.clear();
    m_plan = std::move(plan);
    if (std::ranges::count(nodesOf(m_plan), m_scope) == 0) setScope("");
}

void PlanDraft::edit(const PlanEdit& change) {
    auto plan = m_plan;
    change(plan);
    if (plan == m_plan) return;
    const auto before = codeToApprove(m_plan);
    for (const auto& command : codeToApprove(plan))
        if (std::ranges::count(before, command) == 0) m_approved.insert(command);
    replacePlan(std::move(plan));
    emit edited();
    emit changed();
}

void PlanDraft::addNodes(const std::vector<std::string>& nodes) {
    edit([&](Plan& plan) {
        if (plan.nodes.empty())
            for (const auto* local : localNodes) plan.perNode.erase(local);
        std::set known(plan.nodes.begin(), plan.nodes.end());
        for (const auto& node : nodes)
            if (known.insert(node).second) plan.nodes.push_back(node);
    });
}

void PlanDraft::removeNode(const std::string& node) {
    edit([&](Plan& plan) {
        std::erase(plan.nodes, node);
        plan.perNode.erase(node);
        std::erase_if(plan.variants,
                      [&](const Variant& variant) { return std::ranges::count(variant.nodes, node) != 0; });
    });
}

void PlanDraft::load(Plan plan) {
    if (plan == m_plan) return;
    replacePlan(std::move(plan));
    emit loaded();
    emit changed();
}

std::vector<std::string> PlanDraft::unapproved(const Plan& plan) const {
    auto commands = codeToApprove(plan);
    std::erase_if(commands, [this](const std::string& command) { return m_approved.contains(command); });
    return commands;
}

void PlanDraft::approve(const std::vector<std::string>& commands) {
    m_approved.insert(commands.begin(), commands.end());
}

void PlanDraft::setScope(const std::string& node) {
    if (std::exchange(m_scope, node) != node) emit scopeChanged();
}

} // namespace rdmascope
