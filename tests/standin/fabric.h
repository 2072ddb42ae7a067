// An InfiniBand fabric of two ports, as the sysfs trees of tests/lab/hardware-up describe them, laid over one
// of the lab's rails.
#pragma once

#include <infiniband/verbs.h>

#include <filesystem>
#include <vector>

namespace standin {

struct InfinibandPort {
    explicit InfinibandPort(const std::filesystem::path& device);

    std::uint16_t lid = 0; // its hexadecimal digits are the rail and the node
    ibv_gid gid{};
    std::vector<std::uint16_t> pkeys;
    bool needsGrh = false;
};

struct Fabric {
    explicit Fabric(const std::string& device);

    // The Soft-RoCE addresses that carry what is sent to that address with that key. Each partition has a
    // subnet, so the receiver drops packets of another one. What no port would accept goes to nobody.
    std::pair<ibv_gid, ibv_gid> sourceAndDestination(const ibv_ah_attr& address, std::uint16_t pkey) const;

    InfinibandPort own;
    InfinibandPort peer;
};

std::string textOf(const std::filesystem::path& file);

} // namespace standin
