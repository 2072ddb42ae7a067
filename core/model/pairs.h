// Which nodes talk to which.
#pragma once

#include "core/model/plan.h"

namespace rdmascope {

using NodePair = std::pair<std::size_t, std::size_t>;

// The --pairs setting, or its default for that many nodes.
std::string patternOf(const Variant& variant);

// "all" comes in rounds of disjoint pairs, and has both directions where they may differ.
std::vector<NodePair> pairsOf(std::string_view pattern, std::size_t nodes, bool bothDirections);
std::size_t pairCountOf(std::string_view pattern, std::size_t nodes, bool bothDirections);

} // namespace rdmascope
