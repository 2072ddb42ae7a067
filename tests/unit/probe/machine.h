// The sysfs tree of a two-socket server, to which a test adds cards.
#pragma once

#include "core/model/inventory.h"
#include "tests/unit/probe/tree.h"

namespace rdmascope {

struct Slot {
    int bus = 0; // of the root port; the card's is the next
    int numa = 0;
    int gigatransfers = 16;
    int lanes = 16;
};

struct Card {
    std::string driver;
    std::string chip;
    std::string board;
};

class Machine : public Tree {
public:
    explicit Machine(int number);

    // These return the folder of a PCI function.
    std::string addFunction(const Slot& slot, int function = 0);
    std::string addFunctionBesideGpu(const Slot& slot); // under one PCIe switch

    void addInfiniband(const std::string& name, const std::string& function, const Card& card,
                       const std::string& rate);
    void addEthernet(const std::string& name, const std::string& function, int gigabits);
    void addBond(const std::string& name, const std::vector<std::string>& members, int gigabits);
    // The interface gets this machine's address in the subnet 10.NETWORK.0.0/24.
    void addRoce(const std::string& name, const std::string& function, const Card& card,
                 const std::string& interface, int network, const std::string& rate);

    static std::string deviceFolder(const std::string& name) { return "sys/class/infiniband/" + name; }
    static std::string portFolder(const std::string& name) { return deviceFolder(name) + "/ports/1"; }

    // With what only a live machine tells: IP addresses, the ports' MTUs and the counters of pauses.
    Inventory probe() const;

private:
    void train(const std::string& hop, const Slot& slot);
    void addDevice(const std::string& name, const std::string& function, const Card& card,
                   const std::string& rate);

    int m_number;
    std::map<std::string, std::string> m_addresses; // by interface
};

} // namespace rdmascope
