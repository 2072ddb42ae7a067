// A cluster's nodes as a table and as lists, for the terminal, the window and reports alike.
#pragma once

#include "core/report/document.h"

namespace rdmascope {

block::Mark markOf(Health health);
block::Mark markOf(const Summary& summary);

// The worst nodes first.
block::Table nodeTable(const Summary& summary, RateUnit unit);

// "Good nodes" and "Bad nodes", each with its list, where it has any.
std::vector<std::pair<std::string, std::string>> nodeListsOf(const Summary& summary);

} // namespace rdmascope
