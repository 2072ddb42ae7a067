// IP subnets, of either family.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rdmascope {

class Subnet {
public:
    // "10.1.0.0/16" or "fd00::/64". A bare address is a subnet of one.
    static std::optional<Subnet> parse(std::string_view text);
    static std::optional<Subnet> around(std::string_view address, int prefix);

    bool holds(std::string_view address) const;
    std::string text() const; // with the host bits cleared
    bool operator==(const Subnet&) const = default;

private:
    int m_family = 0;
    int m_prefix = 0;
    std::array<std::uint8_t, 16> m_network{};
};

bool isIpv4(std::string_view address);
bool isLinkLocal(std::string_view address);

} // namespace rdmascope
