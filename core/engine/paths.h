// Choosing ports, GIDs and interfaces so that the ends can talk. Pure; refusals are thrown as Error.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// One way out of a node.
struct Outlet {
    const Inventory* node = nullptr;
    const Device* device = nullptr; // none for an interface that has no RDMA
    const Port* port = nullptr;
    const Gid* gid = nullptr;
    const Interface* interface = nullptr;
    std::string address;
    std::string subnet;
};

using Outlets = std::vector<Outlet>;
using OutletPair = std::pair<const Outlet*, const Outlet*>;

// Those that the node's settings allow: at least one.
Outlets rdmaOutlets(const Inventory& node, const Settings& settings);
Outlets ipOutlets(const Inventory& node, const Settings& settings, bool loopback);

// The pairs that could talk, the likeliest first.
std::vector<OutletPair> matchOutlets(const Outlets& from, const Outlets& to);

// Why none could.
Failure mismatchOf(const Outlet& from, const Outlet& to);

// Writes the outlet into the end, with the reason for each choice that the settings left open.
void takeOutlet(End& end, const Outlet& outlet, const Outlet& peer, const Settings& settings, bool rdma);

bool sameHost(const Inventory& one, const Inventory& other);
bool choosesPath(const Settings& settings); // a device, port, GID or interface

[[noreturn]] void refuse(FailureKind kind, const std::string& node, std::string cause,
                         std::string nextStep = {});

} // namespace rdmascope
