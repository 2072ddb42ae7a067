#include "app/gui/state/plandraft.h"

#include "core/store/approval.h"

#include <algorithm>

namespace rdmascope {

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
    m_unapproved.clear();
    if (const auto approval = approvalOf(m_plan); !isApproved(approval))
        m_unapproved.insert(approval.settings.begin(), approval.settings.end());
    emit loaded();
    emit changed();
}

bool PlanDraft::approved() const {
    const auto isUnapproved = [this](const std::string& command) { return m_unapproved.contains(command); };
    return std::ranges::none_of(codeToApprove(m_plan), isUnapproved) || isApproved(approvalOf(m_plan));
}

void PlanDraft::approve() {
    m_unapproved.clear();
    rememberIfApproved();
}

// Where the answer cannot be stored, the question is only asked again.
void PlanDraft::rememberIfApproved() const {
    if (approved()) static_cast<void>(rdmascope::approve(approvalOf(m_plan)));
}

void PlanDraft::setScope(const std::string& node) {
    if (std::exchange(m_scope, node) != node) emit scopeChanged();
}

} // namespace rdmascope
