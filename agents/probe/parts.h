// The parts of a probe, one for each kind of hardware.
#pragma once

#include "agents/probe/sysfs.h"
#include "core/model/inventory.h"

namespace rdmascope {

// Of a device's folder, or a link to it.
Attachment attachmentOf(const sysfs::Path& device);

std::vector<Gpu> probeGpus(const sysfs::Path& root);
std::vector<Interface> probeInterfaces(const sysfs::Path& root);

// Of an interface's folder. Only one member of a RoCE bond has the RDMA device, but all carry its traffic.
bool mayCarryRoce(const sysfs::Path& interface);

// Needs the inventory's interfaces, for the VLAN of each GID and the place of each software device.
void probeRdma(const sysfs::Path& root, Inventory& inventory);

// The files of an RDMA port's counters.
std::vector<sysfs::Path> counterFiles(const sysfs::Path& port);

} // namespace rdmascope
