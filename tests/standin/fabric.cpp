#include "tests/standin/fabric.h"

#include <arpa/inet.h>

#include <algorithm>
#include <fstream>

namespace standin {
namespace {

constexpr int fullMember = 0x8000, defaultPartition = 0x7fff;

std::uint16_t numberIn(const std::filesystem::path& file) {
    return static_cast<std::uint16_t>(std::stoi(textOf(file), nullptr, 16));
}

ibv_gid roceGid(int partition, int rail, int host) {
    const int network = partition == defaultPartition ? 77 : 100 + (partition & 0x7f);
    const auto text =
        "::ffff:10." + std::to_string(network) + "." + std::to_string(rail) + "." + std::to_string(host);
    ibv_gid gid{};
    inet_pton(AF_INET6, text.c_str(), &gid);
    return gid;
}

// Two keys match if they are of one partition, and at least one is a full member's.
bool accepts(const InfinibandPort& port, const ibv_ah_attr& address, int pkey) {
    const auto matches = [&](int own) {
        return (own & defaultPartition) == (pkey & defaultPartition) && ((own | pkey) & fullMember) != 0;
    };
    const bool rightGid = address.is_global == 0 || std::ranges::equal(address.grh.dgid.raw, port.gid.raw);
    return address.dlid == port.lid && rightGid && std::ranges::any_of(port.pkeys, matches);
}

} // namespace

std::string textOf(const std::filesystem::path& file) {
    std::string text;
    std::getline(std::ifstream(file), text);
    return text;
}

// mlx5 asks for a GRH on the virtual functions of an InfiniBand port.
InfinibandPort::InfinibandPort(const std::filesystem::path& device)
    : lid(numberIn(device / "ports/1/lid")), needsGrh(textOf(device / "device/device") == "0x101c") {
    inet_pton(AF_INET6, textOf(device / "ports/1/gids/0").c_str(), &gid);
    const auto next = [&] { return device / "ports/1/pkeys" / std::to_string(pkeys.size()); };
    while (exists(next())) pkeys.push_back(numberIn(next()));
}

Fabric::Fabric(const std::string& device)
    : own("/sys/class/infiniband/" + device), peer("/run/standin/peer/" + device) {}

std::pair<ibv_gid, ibv_gid> Fabric::sourceAndDestination(const ibv_ah_attr& address,
                                                         std::uint16_t pkey) const {
    constexpr int nobody = 250;
    const int rail = own.lid / 16, partition = pkey & defaultPartition;
    for (const auto* port : {&peer, &own})
        if (accepts(*port, address, pkey))
            return {roceGid(partition, rail, own.lid % 16), roceGid(partition, rail, port->lid % 16)};
    return {roceGid(defaultPartition, rail, own.lid % 16), roceGid(defaultPartition, rail, nobody)};
}

} // namespace standin
