#include "agents/probe/parts.h"

#include "agents/probe/ethtool.h"
#include "agents/probe/qos.h"
#include "core/base/descriptor.h"
#include "core/base/subnet.h"
#include "core/base/text.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <linux/if_vlan.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <set>
#include <span>

namespace rdmascope {
namespace {

// The interface that a VLAN, bond or macvlan stands on.
std::string lowerInterface(const sysfs::Path& folder) {
    constexpr std::string_view mark = "lower_";
    for (const auto& name : sysfs::names(folder))
        if (name.starts_with(mark)) return name.substr(mark.size());
    return {};
}

// The folder of the hardware under an interface; empty where there is none.
sysfs::Path hardwareUnder(const sysfs::Path& folder) {
    if (sysfs::has(folder / "device")) return folder / "device";
    const auto lower = sysfs::has(folder / "bridge") ? "" : lowerInterface(folder);
    return lower.empty() ? sysfs::Path() : hardwareUnder(folder.parent_path() / lower);
}

bool isParavirtual(const std::string& driver) {
    constexpr std::array drivers{"virtio_net", "hv_netvsc", "vmxnet3", "vif"};
    return std::ranges::count(drivers, driver) != 0;
}

// /proc/net/vlan is for root alone, but anyone may ask this.
std::optional<int> vlanId(const std::string& name) {
    const Descriptor socket(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    vlan_ioctl_args request{};
    request.cmd = GET_VLAN_VID_CMD;
    name.copy(request.device1, sizeof request.device1 - 1);
    return ioctl(socket.get(), SIOCGIFVLAN, &request) == 0 ? std::optional(request.u.VID) : std::nullopt;
}

// A partition that was made through netlink has no parent or pkey file. Every partition links to its parent's
// index, and has its key in the ninth and tenth bytes of its broadcast address.
void readPartition(const sysfs::Path& folder, Interface& interface) {
    const auto link = sysfs::integer(folder / "iflink");
    const auto broadcast = split(sysfs::text(folder / "broadcast"), ":");
    if (link == sysfs::integer(folder / "ifindex") || broadcast.size() < 10) return;
    interface.pkey = parseInteger("0x" + broadcast[8] + broadcast[9]);
    for (const auto& name : sysfs::names(folder.parent_path()))
        if (sysfs::integer(folder.parent_path() / name / "ifindex") == link) interface.parent = name;
}

Interface readInterface(const sysfs::Path& folder, bool live) {
    Interface interface { .name = folder.filename() };
    const auto state = sysfs::text(folder / "operstate");
    const auto type = sysfs::integer(folder / "type");
    // Loopback and tunnels have no carrier to report.
    interface.up =
        state == "up" || (state == "unknown" && (sysfs::integer(folder / "flags").value_or(0) & IFF_UP) != 0);
    interface.loopback = type == ARPHRD_LOOPBACK;
    interface.infiniband = type == ARPHRD_INFINIBAND;
    interface.mtu = sysfs::integer(folder / "mtu").value_or(0);
    if (const auto megabits = sysfs::integer(folder / "speed"); megabits > 0)
        interface.rate = Rate::fromGigabits(*megabits / 1000.0);
    if (sysfs::field(sysfs::text(folder / "uevent"), "DEVTYPE", '=') == "vlan") {
        interface.parent = lowerInterface(folder);
        if (live) interface.vlan = vlanId(interface.name);
    }
    if (interface.infiniband) readPartition(folder, interface);
    interface.members = split(sysfs::text(folder / "bonding/slaves"));
    if (live && type == ARPHRD_ETHER && mayCarryRoce(folder)) {
        interface.countsPauses = !pauseCountsOf(interface.name).empty();
        interface.qos = qosOf(interface.name);
    }
    const auto hardware = hardwareUnder(folder);
    interface.software = hardware.empty() || isParavirtual(sysfs::linkName(hardware / "driver"));
    if (!hardware.empty()) interface.attachment = attachmentOf(hardware);
    return interface;
}

std::set<std::string> defaultRoutes(const sysfs::Path& root) {
    std::set<std::string> names;
    for (const auto& line : split(sysfs::text(root / "proc/net/route"), "\n"))
        if (const auto words = split(line);
            words.size() > 7 && words[1] == "00000000" && words[7] == words[1])
            names.insert(words[0]);
    return names;
}

std::span<const std::byte> addressBytes(int family, const sockaddr* address) {
    if (family == AF_INET)
        return std::as_bytes(std::span(&reinterpret_cast<const sockaddr_in*>(address)->sin_addr, 1));
    return std::as_bytes(std::span(&reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr, 1));
}

IpAddress ipAddress(const ifaddrs& entry) {
    const int family = entry.ifa_addr->sa_family;
    std::array<char, INET6_ADDRSTRLEN> text{};
    inet_ntop(family, addressBytes(family, entry.ifa_addr).data(), text.data(), text.size());
    IpAddress address{.address = text.data()};
    for (const auto byte : addressBytes(family, entry.ifa_netmask))
        address.prefix += std::popcount(std::to_integer<unsigned>(byte));
    return address;
}

void addAddresses(std::vector<Interface>& interfaces) {
    ifaddrs* first = nullptr;
    if (getifaddrs(&first) != 0) return;
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, freeifaddrs);
    for (const auto* entry = first; entry; entry = entry->ifa_next) {
        if (!entry->ifa_addr || !entry->ifa_netmask) continue;
        if (entry->ifa_addr->sa_family != AF_INET && entry->ifa_addr->sa_family != AF_INET6) continue;
        const std::string_view label = entry->ifa_name; // an alias reads "eth1:0"
        const auto found = std::ranges::find(interfaces, label.substr(0, label.find(':')), &Interface::name);
        if (found != interfaces.end()) found->addresses.push_back(ipAddress(*entry));
    }
    for (auto& interface : interfaces)
        std::ranges::stable_sort(interface.addresses, {}, [](const IpAddress& ip) {
            return std::pair(isLinkLocal(ip.address), !isIpv4(ip.address));
        });
}

} // namespace

bool mayCarryRoce(const sysfs::Path& interface) {
    return sysfs::has(interface / "device/infiniband") || sysfs::has(interface / "bonding_slave");
}

std::vector<Interface> probeInterfaces(const sysfs::Path& root) {
    const auto folder = root / "sys/class/net";
    const auto routes = defaultRoutes(root);
    std::vector<Interface> interfaces;
    for (const auto& name : sysfs::names(folder)) {
        if (!sysfs::has(folder / name / "mtu")) continue; // bonding_masters
        interfaces.push_back(readInterface(folder / name, sysfs::isLive(root)));
        interfaces.back().defaultRoute = routes.contains(name);
    }
    if (sysfs::isLive(root)) addAddresses(interfaces);
    return interfaces;
}

} // namespace rdmascope
