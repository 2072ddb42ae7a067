// Which series a run measures, given those that it has from before. Pure.
#pragma once

#include "core/planning/resolve.h"

namespace rdmascope {

enum class Action {
    Start,        // anew; what the series had becomes an earlier attempt
    GoOn,         // from where it stopped
    Keep,         // it is complete
    KeepOutdated, // it keeps its samples, but its step cannot be run as it is, not even for a retest
};

struct Assignment {
    ResolvedStep resolved;
    Action action = Action::Start;
    std::optional<SeriesId> series; // in the run, if it has that step already
};

// One for each step, in order, and then one for each retest that the run has. A series that was measured by
// itself goes on. Those that were measured together start again together, if any of them must.
std::vector<Assignment> assignSteps(const Run& run, const Plan& plan, std::vector<ResolvedStep> steps);

// The run's plan with other site settings on top. It names the nodes and tests that were chosen at first.
Plan planToResume(const Run& run, const Settings& site);

} // namespace rdmascope
