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
    std::optional<SeriesKey> loadFor; // of a load: the latency series that is measured under it
};

// `nodes` has the inventory of each of the variant's nodes that could be reached. A step with one of the
// others is refused with that node's failure in `unreached`, so that it counts as not measured.
std::vector<ResolvedStep> resolve(const Variant& variant, const std::vector<Inventory>& nodes,
                                  const std::map<std::string, Failure>& unreached = {});

// The same for only the first pairs of each test. Nodes that have no inventory are left out.
std::vector<ResolvedStep> resolveFirstPairs(const Variant& variant, const std::vector<Inventory>& nodes,
                                            std::size_t mostPairs);

// The run as it would start, for showing choices, refusals and findings before Run. Of a matrix it has only
// the first pairs.
Run preview(const Plan& plan, const std::vector<Inventory>& nodes);

// The first reason why the set-up cannot run, or nothing. A setting without an effect is none here, and
// neither is a node or an MPI that has not been probed yet.
std::optional<Failure> firstRefusal(const Variant& variant, const std::vector<Inventory>& nodes);

} // namespace rdmascope
