// Which commands, variables, jump hosts and launcher options the user has typed or approved, and on which
// nodes. The window and the command line share one record of them, which holds only digests.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

struct Approval {
    std::vector<std::string> nodes;    // empty for those of a Slurm job
    std::vector<std::string> settings; // as codeToApprove gives them
};

// The settings that run something which the plan names, as "--setup 'module load x'".
std::vector<std::string> codeToApprove(const Plan& plan);

Approval approvalOf(const Plan& plan);

// What a plan that is made from the run may take over: its plan, and the MPI installations that it recorded.
std::vector<Approval> approvalsIn(const Run& run);

// Whether there is nothing to ask about, or the answer is remembered. A plan that was made from others is
// approved too if each of its nodes and settings comes from a source that is remembered.
bool isApproved(const Approval& approval, const std::vector<Approval>& sources = {});

// The nodes and then each setting, as lines that are safe to show.
std::string describe(const Approval& approval);

// Remembers the user's answer, or settings that the user typed.
Result<void> approve(const Approval& approval);

// Remembers a plan that is being run. Its nodes count even if it has no settings to approve, since a
// bisection may try another run's settings on them.
Result<void> rememberOwnPlan(const Plan& plan);

// Remembers all that a run has to pass on. Not for a resumed run, whose earlier facts come from its file.
Result<void> rememberOwnRun(const Run& run);

} // namespace rdmascope
