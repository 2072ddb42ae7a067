#include "core/base/subnet.h"

#include "core/base/text.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {

std::optional<Subnet> Subnet::parse(std::string_view text) {
    const auto slash = text.find('/');
    const std::string address(text.substr(0, slash));
    Subnet subnet;
    subnet.m_family = isIpv4(address) ? AF_INET : AF_INET6;
    const int bits = subnet.m_family == AF_INET ? 32 : 128;
    const auto prefix = slash == std::string_view::npos ? bits : parseInteger(text.substr(slash + 1));
    if (!prefix || *prefix < 0 || *prefix > bits ||
        inet_pton(subnet.m_family, address.c_str(), subnet.m_network.data()) != 1)
        return std::nullopt;
    subnet.m_prefix = static_cast<int>(*prefix);
    int left = subnet.m_prefix;
    for (auto& byte : subnet.m_network) {
        byte &= static_cast<std::uint8_t>(0xff00U >> std::clamp(left, 0, 8));
        left -= 8;
    }
    return subnet;
}

std::optional<Subnet> Subnet::around(std::string_view address, int prefix) {
    return parse(fmt::format("{}/{}", address, prefix));
}

bool Subnet::holds(std::string_view address) const {
    return parse(fmt::format("{}/{}", address, m_prefix)) == *this;
}

std::string Subnet::text() const {
    std::array<char, INET6_ADDRSTRLEN> address{};
    inet_ntop(m_family, m_network.data(), address.data(), address.size());
    return fmt::format("{}/{}", address.data(), m_prefix);
}

bool isIpv4(std::string_view address) {
    return !contains(address, ":");
}

bool isLinkLocal(std::string_view address) {
    return address.starts_with("fe80:") || address.starts_with("169.254.");
}

} // namespace rdmascope
