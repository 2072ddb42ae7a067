// The draft's nodes with their state, and the run as it would start on them.
#pragma once

#include "app/gui/state/jobs.h"
#include "app/gui/state/plandraft.h"
#include "app/gui/state/snapshot.h"

#include <QAbstractListModel>
#include <QTimer>

namespace rdmascope {

class Engine;

enum class NodeState { NotConnected, Connecting, Ready, Failed };

struct PlanPreview {
    SnapshotPtr snapshot; // has the plan and the inventories known so far; series only once all have answered
    std::optional<Failure> refusal; // of the plan as a whole
    std::optional<Seconds> duration;
    bool complete = false; // made after the latest probe had ended
};

// The user's edits connect at once. A loaded plan waits for connectNodes(), as does any under Slurm, where
// connecting takes an allocation.
class NodeRoster : public QAbstractListModel {
    Q_OBJECT
public:
    static constexpr int stateRole = Qt::UserRole;

    NodeRoster(PlanDraft& draft, Engine& engine);

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;

    void connectNodes(); // does nothing while the plan has commands to approve
    void connectIfHarmless();
    void learnFrom(const Run& run);
    int count(NodeState state) const;
    bool probing() const { return m_probing; }
    const PlanPreview& preview() const { return m_preview; }

signals:
    void stateChanged();
    void previewChanged();
    void nodeFailed(const rdmascope::Failure& failure);

private:
    struct Entry {
        std::string name;
        NodeState state = NodeState::NotConnected;
        std::shared_ptr<const Inventory> inventory;
        std::string problem;
    };

    bool followDraft(); // whether the nodes, or the way to them, changed
    void record(const std::string& node, const Result<Inventory>& inventory);
    void settle();
    void noteChange();
    void startPreview();

    PlanDraft& m_draft;
    Engine& m_engine;
    std::vector<Entry> m_entries;
    std::set<std::string> m_access;     // the settings that decide what a probe finds
    std::vector<std::string> m_granted; // by a Slurm job, to a plan that names no nodes
    int m_probe = 0;                    // answers to earlier ones are dropped
    bool m_probing = false;
    PlanPreview m_preview;
    QTimer m_previewSoon;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
