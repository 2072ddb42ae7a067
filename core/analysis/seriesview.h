// A series, with the hardware that each of its ends used looked up once for all who reason about it.
#pragma once

#include "core/analysis/path.h"

#include <unordered_map>

namespace rdmascope {

// Any of its pointers but `end` and `facts` may be null.
struct Side {
    const End* end = nullptr;
    const EndFacts* facts = nullptr; // empty until the end has connected
    const Inventory* node = nullptr;
    ObservedPath path;

    // What was observed, else what was asked. An end has a port or an interface, never both.
    const Device* device = nullptr;
    const Port* port = nullptr;
    const Interface* interface = nullptr;

    const std::string& name() const { return end->node; }
    std::string granted(const std::string& key) const;
    std::string nicName() const; // "mlx5_0:1" or "eth1"
    const Attachment* attachment() const;
    bool isSoftware() const;
    bool hasActivePort() const;    // its node has one for RDMA, used or not
    std::vector<int> cpus() const; // of each process that is bound to one
};

class NodeIndex {
public:
    explicit NodeIndex(const Run& run);
    const Inventory* find(std::string_view node, const VariantLabel& variant) const;

private:
    using ByName = std::unordered_map<std::string_view, const Inventory*>;

    ByName m_nodes;
    std::vector<std::pair<const VariantLabel*, ByName>> m_variantNodes;
};

struct SeriesView {
    // Whoever reads many series brings an index.
    SeriesView(const Run& whole, const Series& one, const NodeIndex* index = nullptr);

    const Run& run;
    const Series& series;
    const Step& step;
    const TestSpec* test; // null for another tool's test that we have no equal of
    std::vector<Side> sides;

    bool is(Family family) const { return test && test->family == family; }
    bool isPair() const { return sides.size() == 2 && !(test && test->isCollective()); }
    bool onOneHost() const; // one kernel and one host name, so that no wire lies between the ends
    Transport transport() const { return sides.empty() ? Transport::Unknown : sides[0].path.transport; }
    std::vector<std::string> nodes() const;
    std::string where() const; // "between a and b", or "among 4 nodes"
};

// What the side's library and counters say. Needs the side's end, facts and node, and those of the others.
ObservedPath observe(const SeriesView& view, const Side& side);

// The most that a port or interface delivers, after its line code. Nothing where it is software.
std::optional<Rate> wireRate(const Side& side);
std::optional<Ceiling> ceilingOf(const SeriesView& view);

std::string_view transportName(Transport transport); // "RDMA", "TCP", "shared memory"

} // namespace rdmascope
