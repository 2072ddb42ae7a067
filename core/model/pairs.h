// Which nodes talk to which.
#pragma once

#include "core/model/plan.h"

namespace rdmascope {

using NodePair = std::pair<std::size_t, std::size_t>;

// The --pairs setting, or its default for that many nodes.
Pattern patternOf(const Variant& variant);

// All comes in rounds of disjoint pairs, and has both directions where they may differ.
std::vector<NodePair> pairsOf(Pattern pattern, std::size_t nodes, bool bothDirections);
std::size_t pairCountOf(Pattern pattern, std::size_t nodes, bool bothDirections);

} // namespace rdmascope
