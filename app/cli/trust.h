// Asking before a file's commands run.
#pragma once

#include "core/store/approval.h"

namespace CLI {
class App;
}

namespace rdmascope {

void addTrustFlag(CLI::App& app, bool& trust);

// Says on stderr what a plan from a file will run. Unless that is approved or `trust` is set, asks on the
// terminal. Throws Error if there is none, or if the answer is no.
void requireApproval(const Approval& approval, const std::vector<Approval>& sources, bool trust);

// An approval that could not be stored costs only a later question, so the program goes on.
void warnIfNotRemembered(const Result<void>& stored);

} // namespace rdmascope
