#include "core/analysis/rules/rules.h"

#include <algorithm>

namespace rdmascope::rules {

// A check may look at what those above it found, so causes come before their symptoms.
std::span<const Rule> ruleTable() {
    using enum Needs;
    static constexpr auto rules = std::to_array<Rule>({
        {"damaged-file", Place::Run, ""},
        {"node-access", Place::Node, ""},
        {"node-lost", Place::Node, "Every agent answered to the end."},
        {"unavailable", Place::Node, ""},
        {"failure", Place::Node, ""},
        {"corruption", Place::Fabric, ""},
        {"port-down", Place::Port, "The chosen ports are up.", Choices, checkPorts},
        {"gid-mismatch", Place::Gid, "The two ends' GIDs can talk.", Choices, checkGids},
        {"unreachable", Place::Fabric, "Messages arrived.", Observation, checkReach},
        {"memlock", Place::Memory, "The locked-memory limit leaves room for the buffers.", Choices,
         checkMemlock},
        {"mpi-environment", Place::Node, "The nodes have the same Open MPI, and no address twice.", Choices,
         checkMpiEnvironment},
        {"mtu-black-hole", Place::Fabric, "Messages larger than the MTU arrived."},
        {"stall-at-size", Place::Fabric, "Every size made progress.", Observation, checkProgress},
        {"wrong-path", Place::Port, "The bytes took the path that was asked for.", Observation,
         checkWrongPath},
        {"same-host", Place::Node, "The ends are on different machines.", Choices, checkSameHost},
        {"shared-core", Place::Cpu, "Each end has a core to itself.", Choices, checkSharedCore},
        {"far-from-nic", Place::Cpu, "Each end runs on its NIC's NUMA node.", Choices, checkNearNic},
        {"mtu-mismatch", Place::Port, "The ends have the same MTU.", Choices, checkMtus},
        {"pcie-limit", Place::Pcie, "Every PCIe hop can carry its port's rate.", Choices, checkPcieLimit},
        {"link-degraded", Place::Pcie, "Every link trained at its best.", Choices, checkLinkDegraded},
        {"packet-loss", Place::Fabric, "No packet was lost or sent again.", Observation, checkPacketLoss},
        {"other-traffic", Place::Port, "The ports carried little more than we sent.", Observation,
         checkOtherTraffic},
        {"congestion", Place::Fabric, "No ECN or pause counter moved.", Observation, checkCongestion},
        {"link-errors", Place::Port, "No error counter moved.", Observation, checkLinkErrors},
        {"slow-clock", Place::Cpu, "The clock is cheap to read.", Choices, checkClock},
        {"noisy-core", Place::Cpu, "The measuring threads had their CPUs to themselves.", Observation,
         checkNoisyCore},
        {"cliff", Place::Run, "Latency grows no faster than the size explains.", Figures, checkCliff},
        {"below-ceiling", Place::Fabric, "Large messages fill the narrowest hop.", Observation, checkCeiling},
        {"slow-node", Place::Node, "No node is common to slow pairs."},
        {"slow-link", Place::Fabric, "No pair is slow by itself."},
        {"resumed", Place::Run, "", Choices, checkResumed},
        {"software-rdma", Place::Port, "", Choices, checkSoftwareRdma},
    });
    return rules;
}

const Rule& ruleNamed(std::string_view id) {
    const auto rules = ruleTable();
    const auto found = std::ranges::find(rules, id, &Rule::id);
    if (found == rules.end()) throw std::logic_error("A finding has no row in the table of rules.");
    return *found;
}

} // namespace rdmascope::rules
