#include "core/planning/resolve.h"

#include "core/base/text.h"
#include "core/planning/binding.h"
#include "core/planning/check.h"
#include "core/planning/openmpi/mpipath.h"
#include "core/planning/partition.h"
#include "core/planning/paths.h"
#include "core/planning/pattern.h"
#include "core/planning/sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace rdmascope {
namespace {

constexpr Seconds connecting{0.02}, launching{0.6}, countedMessage{20e-6};

using Unreached = std::map<std::string, Failure>;

Definition definitionOf(const TestSpec& test, const Settings& settings) {
    if (test.metric != Metric::Latency)
        return test.metric == Metric::Bandwidth ? Definition::OneWay : Definition::BothWays;
    if (test.isCollective()) return Definition::UntilLastRank;
    const bool whole = test.family == Family::Mpi && test.isOneSided() ? settings[key::sync] == "flush"
                                                                       : test.operation >= Operation::Read;
    return whole ? Definition::WholeOperation : Definition::HalfRoundTrip;
}

void settleVerbs(Step& step, const NodeViews& nodes) {
    const auto asked = step.settings.integer(key::mtu);
    step.mtu = asked.value_or(4096);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        auto& end = step.ends[i];
        const auto& port = *nodes[i]->port(end.device, end.port);
        if (port.mtu == 0)
            refuse(FailureKind::Unavailable, end.node, fmt::format("libibverbs cannot open {}.", end.device),
                   "Install its provider, and check the permissions of /dev/infiniband.");
        if (asked > port.mtu)
            refuse(
                FailureKind::Unavailable, end.node,
                fmt::format("The MTU of {}:{} is {}, less than {}.", end.device, end.port, port.mtu, *asked),
                "Use a smaller --mtu.");
        step.mtu = std::min(step.mtu, port.mtu);
        if (port.linkLayer == LinkLayer::Ethernet && step.settings[key::sl] > 7)
            refuse(FailureKind::Usage, end.node, "Ethernet has only the service levels 0 to 7.");
        if (nodes[i]->device(end.device)->iwarp) {
            if (step.settings[key::connect] == "manual" || step.settings[key::qp] != "rc" || asked ||
                step.settings.has(key::sl) || step.settings.has(key::pkey))
                refuse(
                    FailureKind::Usage, end.node,
                    "iWARP has only RC through rdma_cm, with no service level, MTU or partition to choose.");
            valueOrThrow(step.settings.set(key::connect, "cm"));
            end.reasons["connect"] = "iWARP needs rdma_cm";
        }
        if (step.settings[key::connect] == "cm" && end.address.empty())
            refuse(FailureKind::Unavailable, end.node,
                   fmt::format("rdma_cm needs an IP address on {}:{}.", end.device, end.port),
                   "Use --connect manual.");
    }
}

class Resolver {
public:
    Resolver(const Variant& variant, const std::vector<Inventory>& nodes, const Unreached& unreached,
             std::size_t mostPairs)
        : m_variant(variant),
          m_inventories(nodes),
          m_unreached(unreached),
          m_pattern(patternOf(variant)),
          m_mostPairs(mostPairs) {
        std::map<std::string_view, const Inventory*> byName;
        for (const auto& node : nodes) byName[node.node] = &node;
        for (const auto& name : variant.nodes) m_nodes.push_back(byName[name]);
    }

    std::vector<ResolvedStep> resolveAll() {
        for (const auto* test : testsOf(m_variant, m_inventories)) {
            CpuPool shared;
            if (test->isCollective()) {
                std::vector<std::size_t> everyone(m_nodes.size());
                std::iota(everyone.begin(), everyone.end(), 0);
                add(*test, Purpose::Measure, everyone, shared);
                continue;
            }
            auto pairs = pairsOf(m_pattern, m_nodes.size(), test->metric == Metric::Bandwidth);
            pairs.resize(std::min(pairs.size(), m_mostPairs));
            for (std::size_t i = 0; i < pairs.size(); ++i) addPair(*test, pairs[i], i, shared);
        }
        return std::move(m_steps);
    }

private:
    void addPair(const TestSpec& test, NodePair pair, std::size_t number, CpuPool& shared) {
        const std::vector members{pair.first, pair.second};
        const auto *from = m_nodes[pair.first], *to = m_nodes[pair.second];
        CpuPool own(from && to && from->bootId == to->bootId ? 2 * number : 0), besideLoad = own;
        add(test, Purpose::Measure, members, m_pattern == "incast" ? shared : own);
        if (!m_variant.settings[key::load] || test.metric != Metric::Latency) return;
        add(test, Purpose::UnderLoad, members, besideLoad);
        add(loadTestFor(test, m_variant.settings), Purpose::Load, members, besideLoad);
    }

    void add(const TestSpec& test, Purpose purpose, const std::vector<std::size_t>& members, CpuPool& pool) {
        const bool many = hasManyPairs(m_variant) && !test.isCollective();
        Step step{.test = std::string(test.name),
                  .definition = definitionOf(test, m_variant.settings),
                  .purpose = purpose,
                  .variant = m_variant.label,
                  .settings = m_variant.settings,
                  .budget = m_variant.settings.has(key::time)
                                ? m_variant.settings[key::time]
                                : Seconds(many && m_pattern != "incast" ? 0.2 : 2)};
        if (purpose == Purpose::Load)
            for (const auto name : SettingNames{key::sizes, key::iters, key::cpu}) step.settings.erase(name);
        NodeViews nodes;
        std::optional<Failure> refusal;
        for (const auto member : members) {
            if (!m_nodes[member]) {
                const auto failure = m_unreached.find(m_variant.nodes[member]);
                if (failure == m_unreached.end()) return; // a preview, which has not heard from it yet
                if (!refusal) refusal = failure->second;
            }
            nodes.push_back(m_nodes[member]);
            auto& end = step.ends.emplace_back(End{.node = m_variant.nodes[member]});
            if (const auto own = m_variant.perNode.find(end.node); own != m_variant.perNode.end())
                end.own = own->second;
            if (purpose == Purpose::Load) end.own.erase(key::cpu);
        }
        if (!refusal) refusal = makeChoices(step, test, nodes, pool);
        m_steps.push_back({std::move(step), std::move(refusal)});
    }

    std::optional<Failure> makeChoices(Step& step, const TestSpec& test, const NodeViews& nodes,
                                       CpuPool& pool) {
        const bool manyPairs = hasManyPairs(m_variant) && !test.isCollective();
        try {
            choosePath(step, test, nodes);
            chooseSizes(step, nodes, manyPairs || step.purpose == Purpose::Load || m_pattern == "incast");
            pool.bind(step, nodes);
            checkMemoryNodes(step, nodes);
            if (test.family == Family::Mpi)
                mpiParametersOf(step, nodes); // which refuses what the path would ignore
            return std::nullopt;
        } catch (const Error& error) {
            return error.failure();
        }
    }

    static void checkMemoryNodes(const Step& step, const NodeViews& nodes) {
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            const auto wanted = step.settingsOf(step.ends[i])[key::memoryNode];
            if (!wanted || std::ranges::count(nodes[i]->numaNodes, *wanted, &NumaNode::id) != 0) continue;
            std::vector<int> ids;
            for (const auto& numa : nodes[i]->numaNodes) ids.push_back(numa.id);
            refuse(FailureKind::Unavailable, nodes[i]->node,
                   fmt::format("There is no NUMA node {}. It has {}.", *wanted, describeCpus(ids)),
                   "Choose one of them with --memory-node.");
        }
    }

    void choosePath(Step& step, const TestSpec& test, const NodeViews& nodes) {
        if (test.family == Family::Mpi) {
            checkMpi(step.settings, nodes);
            step.mpiPath = mpiPathFor(step, nodes);
            if (step.mpiPath == "auto" || step.mpiPath == "shm") return;
        }
        const bool rdma =
            test.family == Family::Verbs || (test.family == Family::Mpi && mpiUsesRdma(step, nodes));
        // The second end is matched with the first, and any others with what the first then has.
        Candidates first = candidatesOf(step, 0, nodes, rdma);
        for (std::size_t i = 1; i < nodes.size(); ++i) {
            const auto& other = candidatesOf(step, i, nodes, rdma);
            const auto matches = matchCandidates(first, other);
            auto [from, to] =
                matches.empty() ? CandidatePair(&first.front(), &other.front()) : matches.front();
            if (!rdma && i == 1)
                std::tie(from, to) = besideRdma(matches, nodes).value_or(CandidatePair(from, to));
            if (i == 1) takeCandidate(step.ends[0], *from, *to, step.settingsOf(step.ends[0]), rdma);
            takeCandidate(step.ends[i], *to, *from, step.settingsOf(step.ends[i]), rdma);
            if (matches.empty()) throw Error(mismatchOf(*from, *to));
            first = Candidates{*from};
        }
        if (rdma) requireSameAddressing(step, nodes);
        if (test.family == Family::Verbs) settleVerbs(step, nodes);
        // rdma_cm, which OFI uses too, takes the partition from the address.
        const bool throughCm =
            test.family == Family::Verbs ? step.settings[key::connect] == "cm" : step.mpiPath == "ofi";
        if (rdma && !throughCm) choosePartition(step, nodes);
    }

    // Where only one end of an InfiniBand pair was given a GID, the other needs one too.
    static void requireSameAddressing(Step& step, const NodeViews& nodes) {
        if (std::ranges::none_of(step.ends, [](const End& end) { return end.gid.has_value(); })) return;
        for (std::size_t i = 0; i < nodes.size(); ++i)
            if (const auto& gids = nodes[i]->port(step.ends[i].device, step.ends[i].port)->gids;
                !step.ends[i].gid && !gids.empty())
                step.ends[i].gid = gids.front();
    }

    // TCP takes the wire that RDMA would, so that the two compare.
    static std::optional<CandidatePair> besideRdma(const std::vector<CandidatePair>& matches,
                                                   const NodeViews& nodes) {
        const auto onRdma = [](const Candidate& candidate, const Inventory& node) {
            return std::ranges::any_of(node.devices, [&](const Device& device) {
                return std::ranges::any_of(device.ports, [&](const Port& port) {
                    return port.active() && port.netdev == candidate.interface->name;
                });
            });
        };
        for (const auto& match : matches)
            if (match.first->subnet == match.second->subnet && !isLinkLocal(match.first->address) &&
                onRdma(*match.first, *nodes[0]) && onRdma(*match.second, *nodes[1]))
                return match;
        return std::nullopt;
    }

    const Candidates& candidatesOf(const Step& step, std::size_t end, const NodeViews& nodes, bool rdma) {
        const auto& node = *nodes[end];
        const bool loopback = !rdma && sameHost(*nodes.front(), *nodes.back()) &&
                              std::ranges::none_of(step.ends, [&](const End& each) {
                                  return choosesPath(step.settingsOf(each));
                              });
        auto& candidates = m_candidates[{&node, rdma, loopback}];
        if (candidates.empty()) {
            const auto settings = step.settingsOf(step.ends[end]);
            candidates = rdma ? rdmaCandidates(node, settings) : ipCandidates(node, settings, loopback);
        }
        return candidates;
    }

    const Variant& m_variant;
    const std::vector<Inventory>& m_inventories;
    const Unreached& m_unreached;
    std::string m_pattern;
    std::size_t m_mostPairs;
    NodeViews m_nodes; // by place in the variant; null where unreached
    std::map<std::tuple<const Inventory*, bool, bool>, Candidates> m_candidates;
    std::vector<ResolvedStep> m_steps;
};

// "--device all" is one variant for each active port of the first node, with the port that matches it on each
// of the others. A node with no match keeps the first node's name for it, and is refused by that name.
std::vector<Variant> railsOf(Variant variant, const std::vector<Inventory>& nodes) {
    if (variant.settings[key::device] != "all" || nodes.empty()) return {variant};
    variant.settings.erase(key::device);
    const auto usable = [&](const Inventory& node) {
        try {
            return rdmaCandidates(node, variant.settingsOf(node.node));
        } catch (const Error&) {
            return Candidates{};
        }
    };
    std::map<std::string, Candidates> ports;
    for (const auto& candidate : usable(nodes.front()))
        ports[portName(candidate.device->name, candidate.port->number)].push_back(candidate);
    std::vector<Variant> rails;
    for (const auto& [name, candidates] : ports) {
        auto& rail = rails.emplace_back(variant);
        rail.label["device"] = name;
        valueOrThrow(rail.settings.set(key::device, name));
        for (const auto& node : nodes) {
            const auto others = usable(node);
            const auto matches = matchCandidates(candidates, others);
            if (&node == &nodes.front() || matches.empty()) continue;
            const auto& match = *matches.front().second;
            valueOrThrow(
                rail.perNode[node.node].set(key::device, portName(match.device->name, match.port->number)));
        }
    }
    if (rails.empty() && !variant.settings.has(key::test))
        valueOrThrow(variant.settings.set(key::test, "verbs.send.lat,verbs.write.bw"));
    return rails.empty() ? std::vector{variant} : rails;
}

std::vector<ResolvedStep> resolveUpTo(const Variant& variant, const std::vector<Inventory>& nodes,
                                      std::size_t mostPairs, const Unreached& unreached = {}) {
    std::vector<ResolvedStep> steps;
    for (const auto& rail : railsOf(variant, nodes))
        std::ranges::move(Resolver(rail, nodes, unreached, mostPairs).resolveAll(),
                          std::back_inserter(steps));
    return steps;
}

} // namespace

std::vector<ResolvedStep> resolve(const Variant& variant, const std::vector<Inventory>& nodes,
                                  const Unreached& unreached) {
    return resolveUpTo(variant, nodes, std::numeric_limits<std::size_t>::max(), unreached);
}

Run preview(const Plan& plan, const std::vector<Inventory>& nodes) {
    Run run{.plan = plan, .status = Status::Planned, .nodes = nodes};
    if (const auto checked = checkPlan(plan); !checked) {
        run.failures.push_back(checked.error());
        return run;
    }
    for (const auto& variant : variantsOf(plan))
        for (auto& [step, refusal] :
             resolveUpTo(variant, nodes, std::min<std::size_t>((variant.nodes.size() + 1) / 2, 32))) {
            // An MPI that has not been probed yet is no fault.
            const auto* blamed = refusal ? run.inventory(refusal->node) : nullptr;
            if (blamed && !blamed->mpi && refusal->kind == FailureKind::MpiEnvironment) refusal.reset();
            run.series.push_back({.step = std::move(step), .failure = std::move(refusal)});
        }
    return run;
}

Seconds roughDuration(const Plan& plan) {
    constexpr double sizesOfASweep = 23, railsOfALargeNode = 8;
    Seconds total{};
    for (const auto& variant : variantsOf(plan)) {
        const auto& settings = variant.settings;
        const auto pattern = patternOf(variant);
        const auto count = variant.nodes.size();
        auto each = settings.has(key::time) ? settings[key::time] : Seconds(2);
        if (settings.has(key::iters)) each = countedMessage * *settings[key::iters] * sizesOfASweep;
        each += launching * roundsOf(plan);
        if (settings[key::load]) each *= 2;
        if (settings[key::device] == "all") each *= railsOfALargeNode;
        const auto atOnce =
            std::clamp<std::size_t>(settings[key::parallel], 1, std::max<std::size_t>(count / 2, 1));
        for (const auto* test : testsOf(variant, {})) {
            const auto pairs = pairCountOf(pattern, count, test->metric == Metric::Bandwidth);
            if (test->isCollective() || pattern == "incast")
                total += each;
            else
                total += each * (pattern == "one-to-all" ? pairs : (pairs + atOnce - 1) / atOnce);
        }
    }
    return total;
}

Seconds estimateDuration(const Plan& plan, const std::vector<Inventory>& nodes) {
    Seconds total{};
    for (const auto& variant : variantsOf(plan)) {
        const auto pattern = patternOf(variant);
        const auto count = variant.nodes.size();
        auto atOnce = std::min<std::size_t>(variant.settings[key::parallel], count / 2);
        if (nodes.size() > 1 && nodes.front().bootId == nodes.back().bootId)
            atOnce = std::min(atOnce, allowedCpuCount(nodes.front()) / 2);
        atOnce = pattern == "incast" ? count - 1 : pattern == "one-to-all" ? 1 : atOnce;
        const auto rounds = roundsOf(plan);
        for (const auto& [step, refusal] : resolveUpTo(variant, nodes, 1)) {
            if (refusal || step.purpose == Purpose::Load) continue;
            const auto& test = *findTest(step.test);
            const auto iterations = step.settings[key::iters];
            const auto each = (iterations ? countedMessage * *iterations * step.sizes.size() : step.budget) +
                              (test.family == Family::Mpi ? launching : connecting) * rounds;
            const auto pairs =
                test.isCollective() ? 1 : pairCountOf(pattern, count, test.metric == Metric::Bandwidth);
            total += each * std::ceil(static_cast<double>(pairs) /
                                      static_cast<double>(std::max<std::size_t>(atOnce, 1)));
        }
    }
    return total;
}

} // namespace rdmascope
