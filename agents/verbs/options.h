// One end's parameters, with what follows from them in the terms of libibverbs.
#pragma once

#include "agents/rdma/library.h"
#include "core/wire/message.h"

namespace rdmascope {

inline constexpr std::size_t cacheLine = 64;
inline constexpr std::size_t pageSize = 4096;

struct VerbsOptions : VerbsParameters {
    VerbsOptions(const VerbsParameters& parameters, const Measure& task);

    Operation operation;
    Metric metric;
    bool fetches;
    BufferPlacement buffers;
    ibv_qp_type type;
    ibv_wr_opcode opcode;
    bool sleeps;   // on completion events, instead of polling
    bool receives; // messages consume receive requests

    std::size_t header; // what precedes a received payload
    std::size_t slotSize;
    std::uint32_t slots = 1; // separate buffers, so that each message in flight can be checked
};

} // namespace rdmascope
