#include "core/model/pairs.h"

namespace rdmascope {
namespace {

// The circle method of round-robin tournaments. With an odd count, one node rests in each round.
std::vector<NodePair> everyPair(std::size_t nodes) {
    const auto circle = nodes % 2 == 0 ? nodes - 1 : nodes;
    std::vector<NodePair> pairs;
    for (std::size_t round = 0; round < circle; ++round) {
        if (circle < nodes) pairs.emplace_back(round, circle);
        for (std::size_t step = 1; step <= circle / 2; ++step)
            pairs.emplace_back(std::minmax({(round + step) % circle, (round + circle - step) % circle}));
    }
    return pairs;
}

} // namespace

std::string patternOf(const Variant& variant) {
    return variant.settings.has(key::pairs) ? variant.settings[key::pairs]
           : variant.nodes.size() > 2       ? "all"
                                            : "first";
}

std::vector<NodePair> pairsOf(std::string_view pattern, std::size_t nodes, bool bothDirections) {
    if (nodes < 2) return {};
    if (pattern == "first") return {{0, 1}};
    std::vector<NodePair> pairs;
    if (pattern == "all") {
        pairs = everyPair(nodes);
        for (std::size_t i = 0, count = bothDirections ? pairs.size() : 0; i < count; ++i)
            pairs.push_back({pairs[i].second, pairs[i].first});
        return pairs;
    }
    for (std::size_t node = pattern == "ring" ? 0 : 1; node < nodes; ++node)
        pairs.push_back(pattern == "ring"     ? NodePair(node, (node + 1) % nodes)
                        : pattern == "incast" ? NodePair(node, 0)
                                              : NodePair(0, node));
    return pairs;
}

std::size_t pairCountOf(std::string_view pattern, std::size_t nodes, bool bothDirections) {
    if (pattern == "all") return nodes * (nodes - 1) / (bothDirections ? 1 : 2);
    return pairsOf(pattern, nodes, bothDirections).size();
}

} // namespace rdmascope
