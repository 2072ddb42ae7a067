#include "app/gui/state/workbench.h"

namespace rdmascope {

Workbench::Workbench(Prompter& prompter)
    : m_engine(std::make_unique<Engine>(prompter)), nodes(draft, *m_engine), live(*m_engine), view(runs) {
    QObject::connect(&live, &LiveRun::started, &runs, [this](const RunRequest& request) {
        runs.beginLive(request.file, request.plan, request.annotation);
    });
    QObject::connect(&live, &LiveRun::advanced, &runs, [this](const SnapshotPtr& snapshot) {
        runs.updateLive(snapshot);
        nodes.learnFrom(snapshot->run);
    });
}

} // namespace rdmascope
