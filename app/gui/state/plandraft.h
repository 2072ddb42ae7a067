// The plan that is being set up, and whether it still needs approval.
#pragma once

#include "core/planning/planedit.h"

#include <QObject>

#include <functional>
#include <set>

namespace rdmascope {

class PlanDraft : public QObject {
    Q_OBJECT
public:
    const Plan& plan() const { return m_plan; }

    // The user's own change: the commands that it adds need no approval.
    void edit(const PlanEdit& change);
    void addNodes(const std::vector<std::string>& nodes);
    void removeNode(const std::string& node);

    // A plan from elsewhere. Its commands need approval, unless that is remembered.
    void load(Plan plan);

    bool approved() const;
    void approve();

    // Lets a stored copy of the plan run without a question, if this one may.
    void rememberIfApproved() const;

    // The node whose settings the pickers and the form show; empty for all nodes.
    const std::string& scope() const { return m_scope; }
    void setScope(const std::string& node);

signals:
    void edited();
    void loaded();
    void changed(); // after either
    void scopeChanged();

private:
    void replacePlan(Plan plan);

    Plan m_plan;
    std::string m_scope;
    std::set<std::string> m_unapproved; // of the commands that were loaded
};

} // namespace rdmascope
