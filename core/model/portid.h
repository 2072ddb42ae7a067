// Names one port of a node's RDMA devices.
#pragma once

#include <compare>
#include <string>
#include <string_view>

namespace rdmascope {

struct PortId {
    std::string device;
    int number = 0; // from 1; 0 where only the device is known

    static PortId parse(std::string_view text); // "mlx5_0:1", or "mlx5_0"
    std::string text() const;

    // Whether it names that port, or only that port's device.
    bool covers(const PortId& port) const {
        return device == port.device && (number == 0 || number == port.number);
    }

    auto operator<=>(const PortId&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

} // namespace rdmascope
