#include "app/gui/state/snapshot.h"

#include <QThreadPool>

namespace rdmascope {
namespace {

// Freeing a cluster's worth of series takes longer than a frame.
void releaseSnapshot(const RunSnapshot* snapshot) {
    if (auto* pool = snapshot->run.series.size() > 500 ? QThreadPool::globalInstance() : nullptr)
        pool->start([snapshot] { delete snapshot; });
    else
        delete snapshot;
}

} // namespace

SnapshotPtr snapshotOf(Run run, std::optional<Diagnosis> diagnosis) {
    if (!diagnosis) diagnosis = diagnose(run);
    auto matrices = matricesOf(run);
    auto marks = run.status > Status::Running ? checkRequirements(run) : std::vector<RequirementCheck>();
    return {new RunSnapshot{std::move(run), std::move(*diagnosis), std::move(matrices), std::move(marks)},
            releaseSnapshot};
}

} // namespace rdmascope
