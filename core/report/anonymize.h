// Runs with only what is known to be harmless: figures, models, versions and the libraries' tuning. The runs
// themselves are changed, so whatever is derived from them, from findings to pictures, holds nothing else
// either.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// A node, an address or a value has the same stand-in in all of them. The texts were written for the report,
// so they lose only the names and addresses in them.
void anonymize(std::vector<Run>& runs, const std::vector<std::string*>& texts);

} // namespace rdmascope
