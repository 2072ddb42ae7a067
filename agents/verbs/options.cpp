#include "agents/verbs/options.h"

#include "agents/measure/placement.h"

#include <algorithm>

namespace rdmascope {
namespace {

ibv_wr_opcode opcodeFor(Operation operation, bool numbered, const Settings& settings) {
    switch (operation) {
    case Operation::Write:
        return numbered ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_RDMA_WRITE;
    case Operation::Read:
        return IBV_WR_RDMA_READ;
    case Operation::Atomic:
        return settings[key::atomic] == "fetch-add" ? IBV_WR_ATOMIC_FETCH_AND_ADD : IBV_WR_ATOMIC_CMP_AND_SWP;
    default:
        return numbered ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND;
    }
}

// No call tells a device's limit. The first three are perftest's, which fill whole mlx5 work requests.
std::vector<std::uint32_t> usualInlineSizes(Operation operation, ibv_qp_type type) {
    return {type == IBV_QPT_UD ? 188U : operation == Operation::Write ? 220U : 236U, 128, 96, 64, 32, 0};
}

} // namespace

VerbsOptions::VerbsOptions(const Step& step, const End& end)
    : settings(step.settingsOf(end)),
      operation(findTest(step.test)->operation),
      metric(findTest(step.test)->metric) {
    const auto qp = settings[key::qp];
    const bool latency = metric == Metric::Latency;
    const bool pushes = operation == Operation::Send || operation == Operation::Write;
    type = qp == "rc" ? IBV_QPT_RC : qp == "uc" ? IBV_QPT_UC : IBV_QPT_UD;
    sleeps = settings[key::wait] == "events";
    verifies = settings[key::verify];
    relaxed = step.relaxesOrdering();
    credited = pushes && (type != IBV_QPT_RC || verifies);

    // A plain write is noticed by its last byte, which raises no event and under relaxed ordering may land
    // first.
    const bool lastByteUnfit = operation == Operation::Write && latency && (sleeps || relaxed);
    numbered = credited || (pushes && settings[key::immediate]) || lastByteUnfit;
    receives = operation == Operation::Send || numbered;
    opcode = opcodeFor(operation, numbered, settings);

    queuePairs = latency ? 1 : settings[key::qps];
    window = latency ? 64 : settings[key::window].value_or(128);
    postList = settings[key::postList];
    header = type == IBV_QPT_UD ? sizeof(ibv_grh) : 0;
    slotSize = roundedUp(header + step.sizes.back().count, pageSize);
    slots = verifies && !latency
                ? static_cast<std::uint32_t>(std::clamp<std::size_t>((32U << 20U) / slotSize, 1, window))
                : 1;

    if (const auto asked = settings[key::inlineSize]; asked && pushes)
        inlineSizes = {static_cast<std::uint32_t>(*asked)};
    else
        inlineSizes = latency && pushes ? usualInlineSizes(operation, type) : std::vector{0U};
}

} // namespace rdmascope
