// The path that a series was asked to take, the one that it took, and the most that it can carry.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

enum class Transport { Unknown, Rdma, Tcp, SharedMemory };

constexpr auto namesOf(Transport) {
    return std::array{"unknown", "rdma", "tcp", "shm"};
}

// As seen at the "from" end.
struct ObservedPath {
    Transport transport = Transport::Unknown;
    std::string detail; // "RC", "ucx rc_verbs", "ob1 tcp"
    std::string device; // "mlx5_0"; empty unless it is RDMA
    std::string netdev; // "eth1.100"; empty where it is not known
    std::vector<std::string>
        carriers;           // all that took a real share: ports, the busiest first, or interfaces by name
    bool confirmed = false; // by the counters, apart from the library's word
};

ObservedPath observedPath(const Run& run, const Series& series);

std::string describeAsked(const Series& series); // "UCX on rxe0, VLAN 100"
std::string describeObserved(const Run& run,
                             const Series& series); // "ucx rc_verbs on rxe0, confirmed by its counters"

// For legends and headings, by what was observed where that is known: "verbs.send.lat · RC on rxe0 · gid=2".
std::string seriesLabel(const Run& run, const Series& series);

struct Ceiling {
    Rate rate; // doubled for a two-way test
    std::string node;
    std::string hop; // "mlx5_0:1", "PCIe 3 x8"
};

// The narrowest hop. Nothing where rates mean nothing, as on Soft-RoCE, veth and shared memory.
std::optional<Ceiling> ceilingOf(const Run& run, const Series& series);

// "1.02 µs at 8 B · p99 1.19 µs", or "96.8 Gb/s at 1 MiB, 97% of the link".
std::string headline(const Run& run, const Series& series, RateUnit unit = RateUnit::Bits);

// The value of an MCA parameter for the series, where we or the site set one.
std::optional<std::string> mcaValue(const Run& run, const Series& series, const std::string& parameter);

// A size above which the transport works differently, so that a small step in a curve is normal there.
struct SizeLimit {
    Bytes bytes;
    std::string name;         // "inline limit", "MTU", "eager limit"
    std::string mcaParameter; // the one that moves it, if any
};

std::vector<SizeLimit> sizeLimitsOf(const Run& run, const Series& series);

} // namespace rdmascope
