#include "agents/measure/socketaddress.h"

#include "core/base/failure.h"
#include "core/base/subnet.h"

#include <fmt/format.h>
#include <netdb.h>

#include <cstring>

namespace rdmascope {

SocketAddress::SocketAddress(const std::string& address, const std::string& localInterface, int port) {
    const auto scoped =
        isLinkLocal(address) && !isIpv4(address) ? fmt::format("{}%{}", address, localInterface) : address;
    const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(scoped.c_str(), std::to_string(port).c_str(), &hints, &found);
        error != 0)
        throw Error(FailureKind::Unavailable,
                    fmt::format("Cannot use the address {}: {}.", scoped, gai_strerror(error)));
    length = found->ai_addrlen;
    std::memcpy(&storage, found->ai_addr, length);
    freeaddrinfo(found);
}

int SocketAddress::port() const {
    return ntohs(reinterpret_cast<const sockaddr_in*>(&storage)->sin_port); // IPv6 has it in the same place
}

} // namespace rdmascope
