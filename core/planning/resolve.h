// From a plan and what its nodes have, to the steps that will run. Pure.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// Refuses what cannot work on any nodes, such as a read on UD.
Result<void> checkPlan(const Plan& plan);

// A step that cannot run carries the reason, with as many of its choices as could be made.
struct ResolvedStep {
    Step step;
    std::optional<Failure> refusal;
};

// `nodes` has the inventory of each of the variant's nodes that could be reached. A step with one of the
// others is refused with that node's failure in `unreached`, so that it counts as not measured.
std::vector<ResolvedStep> resolve(const Variant& variant, const std::vector<Inventory>& nodes,
                                  const std::map<std::string, Failure>& unreached = {});

// The run as it would start, for showing choices, refusals and findings before Run. Of a matrix it has only
// the first pairs.
Run preview(const Plan& plan, const std::vector<Inventory>& nodes);

// How long the whole plan should take.
Seconds estimateDuration(const Plan& plan, const std::vector<Inventory>& nodes);

// The same before anything is known of the nodes, and so on the long side.
Seconds roughDuration(const Plan& plan);

// Why these nodes cannot run MPI over that path, or nothing if they can.
std::optional<Failure> mpiPathRefusal(std::string_view path, const std::vector<Inventory>& nodes);

} // namespace rdmascope
