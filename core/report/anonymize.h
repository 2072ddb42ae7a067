// Runs with only what is known to be harmless: figures, models, versions and the libraries' tuning. The runs
// themselves are changed, so whatever is derived from them, from findings to pictures, holds nothing else
// either.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// A node, an address or a value has the same stand-in in all of them. The title was written for the report,
// so it loses only the names and addresses in it.
void anonymize(std::vector<Run>& runs, std::string& title);

} // namespace rdmascope
