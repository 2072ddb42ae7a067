// Each transport's parameters, as its agents get them. The controller has made every choice.
#pragma once

#include "core/model/settingvalues.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

namespace rdmascope {

struct VerbsParameters {
    static constexpr std::string_view tag = "verbs";

    QpType qp{};
    ConnectMode connect{};
    int mtu = 0;
    int serviceLevel = 0;
    std::optional<int> trafficClass; // nothing leaves rdma_cm's own
    std::optional<int> pkey;         // nothing for the first in the port's table
    int ackTimeout = 0;              // as a power of two
    int retries = 0;

    std::uint32_t queuePairs = 0;
    std::uint32_t sendDepth = 0; // of each
    std::uint32_t postList = 0;
    std::vector<PostApi> postApis; // to ask of the provider, in turn
    // Nothing where it follows the size and the window, which change during the sweep.
    std::optional<std::uint32_t> signalEvery;
    std::vector<std::uint32_t> inlineSizes; // to ask of the device, in turn
    AtomicOperation atomic{};
    bool sharedReceiveQueue = false;

    bool relaxesOrdering = false;
    bool needsRelaxedOrdering = false; // it was asked for, so a library without it is a failure
    bool verifies = false;
    bool sendsImmediate = false; // messages carry their number as immediate data
    bool usesCredits = false;    // the receiver counts what arrives, and the sender waits for its word
    bool confirmsByRead = false; // a write has arrived only once a read that follows it completes
};

// What a stream's buffer needs beyond its largest message, so that each queue pair has a region of its own.
// It has to be locked, so large messages and very many queue pairs share regions.
inline std::size_t bytesForRegions(std::size_t largest, std::size_t queuePairs) {
    constexpr std::size_t page = 4096, largestRegion = 64U << 10U, mostInAll = 1U << 20U;
    const auto region = std::min((largest + page - 1) / page * page, largestRegion);
    return std::min((queuePairs - 1) * region, mostInAll);
}

struct TcpParameters {
    static constexpr std::string_view tag = "tcp";

    std::optional<int> trafficClass; // nothing leaves the kernel's
    bool verifies = false;
};

struct MpiParameters {
    static constexpr std::string_view tag = "mpi";

    int ranksPerEnd = 0;
    SyncMode sync{};
};

using TransportParameters = std::variant<VerbsParameters, TcpParameters, MpiParameters>;

} // namespace rdmascope
