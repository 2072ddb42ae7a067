#include "core/model/inventory.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

template <class Item, class Key, class Member>
const Item* findBy(const std::vector<Item>& items, const Key& key, Member member) {
    const auto found = std::ranges::find(items, key, member);
    return found == items.end() ? nullptr : &*found;
}

} // namespace

int MpiInstallation::majorVersion() const {
    return static_cast<int>(parseInteger(version.substr(0, version.find('.'))).value_or(0));
}

bool MpiInstallation::has(const std::string& framework, std::string_view component) const {
    const auto found = components.find(framework);
    return found != components.end() && std::ranges::count(found->second, component) != 0;
}

const Cpu* Inventory::cpu(int id) const {
    return findBy(cpus, id, &Cpu::id);
}

const Interface* Inventory::interface(std::string_view name) const {
    return findBy(interfaces, name, &Interface::name);
}

std::optional<Subnet> Inventory::subnetOf(const Gid& gid) const {
    if (const auto* owner = interface(gid.netdev))
        for (const auto& [address, prefix] : owner->addresses)
            if (address == gid.address) return Subnet::around(address, prefix);
    return std::nullopt;
}

const Device* Inventory::device(std::string_view name) const {
    return findBy(devices, name, &Device::name);
}

const Port* Inventory::port(const PortId& id) const {
    const auto* found = device(id.device);
    return found ? findBy(found->ports, id.number, &Port::number) : nullptr;
}

std::pair<const Device*, const Port*> Inventory::fastestPort() const {
    const auto merit = [](const Device& owner, const Port& one) {
        return std::tuple(!owner.software, one.rate.value_or(Rate{}).bytesPerSecond,
                          one.linkLayer == LinkLayer::InfiniBand);
    };
    std::pair<const Device*, const Port*> best;
    for (const auto& owner : devices)
        for (const auto& one : owner.ports)
            if (one.active() && (!best.first || merit(owner, one) > merit(*best.first, *best.second)))
                best = {&owner, &one};
    return best;
}

bool sameMachine(const Inventory& one, const Inventory& other) {
    return one.bootId == other.bootId;
}

bool sameHost(const Inventory& one, const Inventory& other) {
    return sameMachine(one, other) && one.hostname == other.hostname;
}

bool onOneHost(const NodeViews& nodes) {
    return std::ranges::all_of(nodes, [&](const Inventory* node) { return sameHost(*node, *nodes.front()); });
}

std::string describe(const Device& device, const Port& port) {
    std::vector parts{idOf(device, port).text(), port.state};
    if (device.software)
        parts.emplace_back(device.iwarp ? "Soft-iWARP" : "Soft-RoCE");
    else if (port.rate)
        parts.push_back(formatRate(*port.rate));
    if (!port.netdev.empty()) parts.push_back(port.netdev);
    if (device.attachment.numa) parts.push_back(fmt::format("NUMA {}", *device.attachment.numa));
    return join(parts, " · ");
}

std::string describe(const Gid& gid) {
    const auto vlan = gid.vlan ? fmt::format(" · VLAN {}", *gid.vlan) : "";
    return fmt::format("{} · {}{} (index {})", gid.address, nameOf(gid.type), vlan, gid.index);
}

std::string describe(const Interface& interface) {
    std::vector<std::string> parts{interface.name, interface.up ? "up" : "down"};
    if (!interface.addresses.empty())
        parts.push_back(fmt::format("{}/{}", interface.addresses[0].address, interface.addresses[0].prefix));
    if (interface.vlan) parts.push_back(fmt::format("VLAN {}", *interface.vlan));
    if (interface.rate && !interface.software) parts.push_back(formatRate(*interface.rate));
    return join(parts, " · ");
}

std::string describe(RdmaSupport support) {
    switch (support) {
    case RdmaSupport::NoLibrary:
        return "The RDMA library (libibverbs) is not installed.";
    case RdmaSupport::NoKernelSupport:
        return "The kernel has no RDMA support (ib_uverbs is not loaded).";
    case RdmaSupport::NoDevice:
        return "There is no RDMA device.";
    case RdmaSupport::Present:
        break;
    }
    return "RDMA is available.";
}

std::string describeCpus(std::vector<int> ids) {
    std::ranges::sort(ids);
    std::vector<std::string> ranges;
    for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
        while (last + 1 < ids.size() && ids[last + 1] <= ids[last] + 1) ++last;
        ranges.push_back(ids[first] == ids[last] ? std::to_string(ids[first])
                                                 : fmt::format("{}-{}", ids[first], ids[last]));
    }
    return join(ranges, ",");
}

} // namespace rdmascope
