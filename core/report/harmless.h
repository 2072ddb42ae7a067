// The words that are known to tell nothing about a site. An anonymized report keeps no others.
#pragma once

#include <string_view>

namespace rdmascope {

// Whether it is made only of numbers, addresses, the kernel's own names for devices, and the words of
// transports, libraries and distributions: "rc_mlx5,self", "mlx5_0:1", "64k", "el9_3.x86_64". Addresses still
// need stand-ins.
bool isHarmless(std::string_view text);

// Whether the variable or MCA parameter tunes UCX, libfabric or Open MPI, and names no path, host or key.
bool isTuningVariable(std::string_view name);

// Whether the name, though not the value, is the same at every site, as PATH is.
bool isWellKnownVariable(std::string_view name);

// Whether it is a function of the system, verbs, rdma_cm or MPI.
bool isKnownCall(std::string_view name);

} // namespace rdmascope
