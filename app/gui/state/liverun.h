// The run in progress. The engine's events become snapshots off the GUI thread, at most one every 50 ms.
#pragma once

#include "app/gui/state/jobs.h"
#include "app/gui/state/snapshot.h"
#include "core/engine/engine.h"

#include <QTimer>

namespace rdmascope {

class LiveRun : public QObject {
    Q_OBJECT
public:
    explicit LiveRun(Engine& engine);

    bool running() const { return m_feed != nullptr; }
    void start(RunRequest request); // only while not running

signals:
    void started(const rdmascope::RunRequest& request);
    void progressed(const rdmascope::Progress& progress);
    void advanced(const rdmascope::SnapshotPtr& snapshot);
    void finished(const rdmascope::SnapshotPtr& snapshot); // after its advanced()

private:
    class Feed;

    void poll();

    Engine& m_engine;
    std::shared_ptr<Feed> m_feed;
    bool m_resumed = false;
    QTimer m_nextPoll;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
