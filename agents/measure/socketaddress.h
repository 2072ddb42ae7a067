// An end's IP address as the socket and rdma_cm calls want it.
#pragma once

#include <sys/socket.h>

#include <string>

namespace rdmascope {

struct SocketAddress {
    SocketAddress() = default;
    SocketAddress(const std::string& address, const std::string& localInterface, int port);

    sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
    int family() const { return storage.ss_family; }
    int port() const;

    sockaddr_storage storage{};
    socklen_t length = sizeof storage;
};

} // namespace rdmascope
