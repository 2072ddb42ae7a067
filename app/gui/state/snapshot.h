// A run at one moment, with what has been worked out from it. It never changes, so any thread may read it.
#pragma once

#include "core/summary/summary.h"

#include <memory>

namespace rdmascope {

struct RunSnapshot {
    Run run;
    Diagnosis diagnosis;
    std::vector<Matrix> matrices;
    std::vector<RequirementCheck> marks; // judged once the run has ended
    Summary summary;
};

using SnapshotPtr = std::shared_ptr<const RunSnapshot>;

// Takes time with the size of the run, so it is not for the GUI thread. Diagnoses unless given a diagnosis.
SnapshotPtr snapshotOf(Run run, std::optional<Diagnosis> diagnosis = {});

inline std::shared_ptr<const Run> runOf(const SnapshotPtr& snapshot) {
    return {snapshot, &snapshot->run};
}

} // namespace rdmascope
