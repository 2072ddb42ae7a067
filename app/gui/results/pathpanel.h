// The path, always in sight: of the selected series, or of the next run while the plan is being changed.
#pragma once

#include "app/gui/state/workbench.h"
#include "core/topology/fabric.h"

#include <QWidget>

class QLabel;

namespace rdmascope {

class PathStrip;

class PathPanel : public QWidget {
    Q_OBJECT
public:
    explicit PathPanel(Workbench& bench);

    // What it shows, which the Node and Fabric tabs follow.
    const SnapshotPtr& snapshot() const { return m_snapshot; }
    std::optional<SeriesId> series() const { return m_series; }

    void setFabric(const std::optional<Fabric>& fabric); // for hop counts

signals:
    void subjectChanged();
    void findingClicked(int index); // of the current run

private:
    void setPlanning(bool planning);
    void refresh();

    Workbench& m_bench;
    QLabel* m_words;
    PathStrip* m_strip;
    SnapshotPtr m_snapshot;
    std::optional<SeriesId> m_series;
    RunId m_lastRun = RunId::None;
    bool m_planning = false;
};

} // namespace rdmascope
