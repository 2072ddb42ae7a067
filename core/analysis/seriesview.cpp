#include "core/analysis/seriesview.h"

#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

const Port* portInUse(const Side& side, const Device& device) {
    for (const auto& port : device.ports)
        if (!side.path.carriers.empty() && side.path.carriers[0] == portName(device.name, port.number))
            return &port;
    if (device.name == side.end->device) return side.node->port(device.name, side.end->port);
    const auto active = std::ranges::find_if(device.ports, &Port::active);
    return active == device.ports.end() ? nullptr : &*active;
}

void findHardware(Side& side) {
    const auto& path = side.path;
    if (!side.node || path.transport == Transport::SharedMemory) return;
    if (path.transport != Transport::Tcp) {
        const auto* device = side.node->device(path.device.empty() ? side.end->device : path.device);
        side.port = device ? portInUse(side, *device) : nullptr;
        side.device = side.port ? device : nullptr;
    }
    if (!side.port && path.transport != Transport::Rdma)
        side.interface = side.node->interface(path.netdev.empty() ? side.end->iface : path.netdev);
}

} // namespace

std::string Side::granted(const std::string& key) const {
    const auto found = facts->granted.find(key);
    return found == facts->granted.end() ? "" : found->second;
}

std::string Side::nicName() const {
    return port ? portName(device->name, port->number) : interface ? interface->name : "";
}

const Attachment* Side::attachment() const {
    return device ? &device->attachment : interface ? &interface->attachment : nullptr;
}

bool Side::isSoftware() const {
    return device ? device->software : interface && interface->software;
}

bool Side::hasActivePort() const {
    return node && node->rdma == RdmaSupport::Present && node->fastestPort().first != nullptr;
}

std::vector<int> Side::cpus() const {
    if (facts->processes.empty()) return end->cpus;
    std::vector<int> bound;
    for (const auto& process : facts->processes)
        if (process.cpus.size() == 1) bound.push_back(process.cpus[0]);
    return bound;
}

NodeIndex::NodeIndex(const Run& run) {
    for (const auto& node : run.nodes) m_nodes.emplace(node.node, &node);
    for (const auto& [label, nodes] : run.variantNodes) {
        auto& byName = m_variantNodes.emplace_back(&label, ByName()).second;
        for (const auto& node : nodes) byName.emplace(node.node, &node);
    }
}

// As Run::inventory finds it.
const Inventory* NodeIndex::find(std::string_view node, const VariantLabel& variant) const {
    for (const auto& [label, byName] : m_variantNodes) {
        const auto own = byName.find(node);
        if (own != byName.end() && std::ranges::includes(variant, *label)) return own->second;
    }
    const auto found = m_nodes.find(node);
    return found == m_nodes.end() ? nullptr : found->second;
}

SeriesView::SeriesView(const Run& whole, const Series& one, const NodeIndex* index)
    : run(whole), series(one), step(one.step), test(findTest(one.step.test)) {
    static const EndFacts none;
    sides.reserve(step.ends.size());
    for (const auto& end : step.ends)
        sides.push_back(
            {.end = &end,
             .facts = sides.size() < series.facts.size() ? &series.facts[sides.size()] : &none,
             .node = index ? index->find(end.node, step.variant) : run.inventory(end.node, step.variant)});
    for (auto& side : sides) {
        side.path = observe(*this, side);
        findHardware(side);
    }
}

bool SeriesView::onOneHost() const {
    return sides.size() > 1 && std::ranges::all_of(sides, [&](const Side& side) {
               const auto* first = sides[0].node;
               if (!first || !side.node || first->bootId.empty()) return side.name() == sides[0].name();
               return side.node->bootId == first->bootId && side.node->hostname == first->hostname;
           });
}

std::vector<std::string> SeriesView::nodes() const {
    std::vector<std::string> names;
    names.reserve(sides.size());
    for (const auto& side : sides) names.push_back(side.name());
    return names;
}

std::string SeriesView::where() const {
    if (sides.size() > 2) return "among " + formatCount(sides.size()) + " nodes";
    return "between " + step.from() + " and " + step.to();
}

std::string_view transportName(Transport transport) {
    constexpr std::array names{"an unknown transport", "RDMA", "TCP", "shared memory"};
    return names.at(static_cast<std::size_t>(transport));
}

} // namespace rdmascope
