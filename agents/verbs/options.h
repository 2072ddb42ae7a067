// A step's settings in the terms of verbs, with the defaults that depend on the test.
#pragma once

#include "agents/rdma/library.h"
#include "core/model/step.h"

namespace rdmascope {

inline constexpr std::size_t cacheLine = 64;
inline constexpr std::size_t pageSize = 4096;

struct VerbsOptions {
    VerbsOptions(const Step& step, const End& end);

    Settings settings;
    Operation operation;
    Metric metric;
    ibv_qp_type type;
    ibv_wr_opcode opcode;
    bool sleeps; // on completion events, instead of polling
    bool verifies;
    bool relaxed;  // PCIe ordering
    bool numbered; // messages carry their number as immediate data
    bool receives; // messages consume receive requests
    bool credited; // the receiver counts what arrives, and the sender waits for its word
    std::uint32_t queuePairs;
    std::uint32_t window;
    std::uint32_t postList;
    std::uint32_t slots; // separate buffers, so that each message in flight can be checked
    std::size_t header;  // what precedes a received payload
    std::size_t slotSize;
    std::vector<std::uint32_t> inlineSizes; // to ask of the device, in turn
};

} // namespace rdmascope
