// What a run's plan asked for, and the run does not have.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// Whether the line that planned it is damaged, so that its test, nodes and definition are not known.
bool isUnidentified(const Series& series);

// The plan's set-ups, with the nodes that Slurm gave where the plan names none.
std::vector<Variant> variantsOf(const Run& run);

// Those of the plan that never answered. None while the run goes on.
std::vector<std::string> unreachedNodes(const Run& run);

struct MissingSeries {
    const TestSpec* test = nullptr;
    VariantLabel variant;
    Purpose purpose = Purpose::Measure;
    std::vector<std::string> nodes;
};

// A file of format 1 has no series for an unreachable node, and one that is cut or damaged may lack any.
// Default tests are known only from the series that are there. None while the run goes on.
std::vector<MissingSeries> missingSeries(const Run& run);

// Whether it has ended with less than its plan asked for.
bool isIncomplete(const Run& run);

} // namespace rdmascope
