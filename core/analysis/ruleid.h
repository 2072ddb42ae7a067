// The kinds of finding. Their names are the ids in JSON and in the manual.
#pragma once

#include "core/base/names.h"

#include <array>

namespace rdmascope {

enum class RuleId {
    DamagedFile,
    NodeAccess,
    NodeLost,
    Unavailable,
    Failure,
    Corruption,
    PortDown,
    GidMismatch,
    Unreachable,
    Memlock,
    MpiEnvironment,
    MtuBlackHole,
    StallAtSize,
    WrongPath,
    SameHost,
    SharedCore,
    FarFromNic,
    MtuMismatch,
    SmallMtu,
    QosMismatch,
    NoPfc,
    PcieLimit,
    LinkDegraded,
    PacketLoss,
    OtherTraffic,
    Congestion,
    LinkErrors,
    SlowClock,
    NoisyCore,
    Stalls,
    Cliff,
    BelowCeiling,
    SlowNode,
    SlowLink,
    Resumed,
    SoftwareRdma,
};

constexpr auto namesOf(RuleId) {
    return std::array{
        "damaged-file",  "node-access",   "node-lost",   "unavailable", "failure",         "corruption",
        "port-down",     "gid-mismatch",  "unreachable", "memlock",     "mpi-environment", "mtu-black-hole",
        "stall-at-size", "wrong-path",    "same-host",   "shared-core", "far-from-nic",    "mtu-mismatch",
        "small-mtu",     "qos-mismatch",  "no-pfc",      "pcie-limit",  "link-degraded",   "packet-loss",
        "other-traffic", "congestion",    "link-errors", "slow-clock",  "noisy-core",      "stalls",
        "cliff",         "below-ceiling", "slow-node",   "slow-link",   "resumed",         "software-rdma",
    };
}

} // namespace rdmascope
