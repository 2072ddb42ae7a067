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

Pattern patternOf(const Variant& variant) {
    return variant.settings[key::pairs].value_or(variant.nodes.size() > 2 ? Pattern::All : Pattern::First);
}

std::vector<NodePair> pairsOf(Pattern pattern, std::size_t nodes, bool bothDirections) {
    std::vector<NodePair> pairs;
    if (nodes < 2) return pairs;
    switch (pattern) {
    case Pattern::First:
        pairs.emplace_back(0, 1);
        break;
    case Pattern::All:
        pairs = everyPair(nodes);
        for (std::size_t i = 0, count = bothDirections ? pairs.size() : 0; i < count; ++i)
            pairs.push_back({pairs[i].second, pairs[i].first});
        break;
    case Pattern::Ring:
        for (std::size_t node = 0; node < nodes; ++node) pairs.emplace_back(node, (node + 1) % nodes);
        break;
    case Pattern::OneToAll:
        for (std::size_t node = 1; node < nodes; ++node) pairs.emplace_back(0, node);
        break;
    case Pattern::Incast:
        for (std::size_t node = 1; node < nodes; ++node) pairs.emplace_back(node, 0);
        break;
    }
    return pairs;
}

std::size_t pairCountOf(Pattern pattern, std::size_t nodes, bool bothDirections) {
    if (pattern == Pattern::All) return nodes * (nodes - 1) / (bothDirections ? 1 : 2);
    return pairsOf(pattern, nodes, bothDirections).size();
}

} // namespace rdmascope
