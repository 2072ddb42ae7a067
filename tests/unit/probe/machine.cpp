#include "tests/unit/probe/machine.h"

#include "agents/probe/probe.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

std::string rootPortOf(const Slot& slot) {
    return fmt::format("sys/devices/pci0000:{0:02x}/0000:{0:02x}:01.0", slot.bus);
}

std::string below(const std::string& bridge, int bus, int device = 0, int function = 0) {
    return fmt::format("{}/0000:{:02x}:{:02x}.{}", bridge, bus, device, function);
}

} // namespace

Machine::Machine(int number) : m_number(number) {
    write("proc/sys/kernel",
          {{"hostname", fmt::format("n{}", number)}, {"random/boot_id", std::to_string(number)}});
    write("sys/devices/system", {{"cpu/online", "0-7"},
                                 {"node/online", "0-1"},
                                 {"node/node0/cpulist", "0-3"},
                                 {"node/node1/cpulist", "4-7"},
                                 {"clocksource/clocksource0/current_clocksource", "tsc"}});
    for (int id = 0; id < 8; ++id)
        write(fmt::format("sys/devices/system/cpu/cpu{}/topology", id),
              {{"physical_package_id", std::to_string(id / 4)}});
}

void Machine::train(const std::string& hop, const Slot& slot) {
    const auto speed = fmt::format("{}.0 GT/s PCIe", slot.gigatransfers);
    const auto lanes = std::to_string(slot.lanes);
    write(hop, {{"current_link_speed", speed},
                {"max_link_speed", speed},
                {"current_link_width", lanes},
                {"max_link_width", lanes},
                {"numa_node", std::to_string(slot.numa)}});
}

std::string Machine::addFunction(const Slot& slot, int function) {
    auto folder = below(rootPortOf(slot), slot.bus + 1, 0, function);
    train(rootPortOf(slot), slot);
    train(folder, slot);
    return folder;
}

std::string Machine::addFunctionBesideGpu(const Slot& slot) {
    const auto upstream = addFunction(slot);
    const auto toNic = below(upstream, slot.bus + 2, 0), toGpu = below(upstream, slot.bus + 2, 1);
    auto nic = below(toNic, slot.bus + 3);
    const auto gpu = below(toGpu, slot.bus + 4);
    for (const auto& hop : {toNic, toGpu, nic, gpu}) train(hop, slot);
    write(gpu, {{"class", "0x030200"}, {"vendor", "0x10de"}, {"device", "0x2330"}});
    link("sys/bus/pci/devices/" + gpu.substr(gpu.rfind('/') + 1), gpu);
    return nic;
}

void Machine::addDevice(const std::string& name, const std::string& function, const Card& card,
                        const std::string& rate) {
    // The functions of one card share a GUID, which here has the address of their root port.
    const auto cardGuid = fmt::format("{} of n{}", split(function, "/").at(3), m_number);
    write(deviceFolder(name), {{"node_type", "1: CA"},
                               {"hca_type", card.chip},
                               {"board_id", card.board},
                               {"sys_image_guid", cardGuid}});
    link(deviceFolder(name) + "/device", function);
    erase(function + "/driver"); // a function may have several devices
    link(function + "/driver", "sys/bus/pci/drivers/" + card.driver);
    write(portFolder(name), {{"state", "4: ACTIVE"}, {"phys_state", "5: LinkUp"}, {"rate", rate}});
    for (const auto* counter : {"counters/port_xmit_data", "counters/port_xmit_wait", "counters/symbol_error",
                                "counters/link_downed", "hw_counters/packet_seq_err"})
        write(portFolder(name), {{counter, "0"}});
}

void Machine::addInfiniband(const std::string& name, const std::string& function, const Card& card,
                            const std::string& rate) {
    addDevice(name, function, card, rate);
    write(portFolder(name), {{"link_layer", "InfiniBand"},
                             {"lid", fmt::format("{:#x}", m_number)},
                             {"gids/0", fmt::format("fe80:0000:0000:0000:a088:c203:0000:{:04x}", m_number)},
                             {"pkeys/0", "0xffff"}});
}

void Machine::addEthernet(const std::string& name, const std::string& function, int gigabits) {
    write("sys/class/net/" + name,
          {{"mtu", "9000"}, {"type", "1"}, {"operstate", "up"}, {"speed", std::to_string(gigabits * 1000)}});
    link("sys/class/net/" + name + "/device", function);
}

void Machine::addBond(const std::string& name, const std::vector<std::string>& members, int gigabits) {
    const auto folder = "sys/class/net/" + name;
    write(folder, {{"mtu", "9000"},
                   {"type", "1"},
                   {"operstate", "up"},
                   {"speed", std::to_string(gigabits * 1000)},
                   {"bonding/slaves", join(members, " ")}});
    for (const auto& member : members)
        link(fmt::format("{}/lower_{}", folder, member), "sys/class/net/" + member);
}

void Machine::addRoce(const std::string& name, const std::string& function, const Card& card,
                      const std::string& interface, int network, const std::string& rate) {
    addDevice(name, function, card, rate);
    m_addresses[interface] = fmt::format("10.{}.0.{}", network, m_number);
    write(portFolder(name),
          {{"link_layer", "Ethernet"},
           {"gids/3", fmt::format("0000:0000:0000:0000:0000:ffff:0a{:02x}:{:04x}", network, m_number)},
           {"gid_attrs/types/3", "RoCE v2"},
           {"gid_attrs/ndevs/3", interface},
           {"hw_counters/np_cnp_sent", "0"}});
}

Inventory Machine::probe() const {
    auto node = probeNode(root());
    node.node = node.hostname;
    for (auto& interface : node.interfaces) {
        interface.countsPauses = interface.members.empty();
        if (m_addresses.contains(interface.name))
            interface.addresses = {{m_addresses.at(interface.name), 24}};
    }
    for (auto& device : node.devices)
        for (auto& port : device.ports) port.mtu = 4096;
    return node;
}

} // namespace rdmascope
