// An Ethernet interface's trust mode, DSCP map and PFC, from the kernel's DCB netlink. Anyone may read them.
#pragma once

#include "core/model/inventory.h"

namespace rdmascope {

// Nothing where the driver has no DCB, as on a virtual function.
std::optional<Qos> qosOf(const std::string& interface);

// Of the kernel's answer to DCB_CMD_IEEE_GET, with its netlink header.
std::optional<Qos> qosIn(std::string_view answer);

} // namespace rdmascope
