// Whether the two ends can talk at all.
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

constexpr auto memlockRemedy =
    "Put `* - memlock unlimited` in /etc/security/limits.conf and log in again; under Slurm, give slurmd "
    "LimitMEMLOCK=infinity.";

struct GidDifference {
    std::string what; // "different VLANs"
    bool routable = false;
};

bool hasGids(const Reading& reading) {
    return reading.sides.size() == 2 && reading.sides[0].end->gid && reading.sides[1].end->gid;
}

std::optional<GidDifference> gidDifference(const Reading& reading) {
    if (!hasGids(reading)) return std::nullopt;
    const auto &a = *reading.sides[0].end->gid, &b = *reading.sides[1].end->gid;
    if (a.type != b.type) return GidDifference{"of different RoCE versions"};
    if (isIpv4(a.address) != isIpv4(b.address)) return GidDifference{"of different address families"};
    if (a.vlan != b.vlan) return GidDifference{"on different VLANs"};
    const auto* node = reading.sides[0].node;
    if (const auto subnet = node ? node->subnetOf(a) : std::nullopt; subnet && !subnet->holds(b.address))
        return GidDifference{"on different subnets", true};
    return std::nullopt;
}

std::string endsInWords(const std::vector<End>& ends) {
    std::vector<std::string> words;
    for (const auto& end : ends) {
        const auto nic = end.device.empty() ? end.iface : portName(end.device, end.port);
        const auto address = end.gid ? describe(*end.gid) : end.address;
        words.push_back(join(split(fmt::format("{} {} {}", end.node, nic, address)), " "));
    }
    return join(words, " and ");
}

Account silenceAccount(const Reading& reading, const std::vector<const Trial*>& trials,
                       const std::optional<GidDifference>& difference) {
    const auto& failure = *reading.series.failure;
    const auto& step = reading.step;
    Account account{
        .message = difference ? fmt::format("The GIDs of {} and {} are {}, and nothing arrives.", step.from(),
                                            step.to(), difference->what)
                              : fmt::format("{} cannot reach {}: {}", step.from(), step.to(), failure.cause),
        .evidence = fmt::format("Between {}: {}", endsInWords(step.ends), failureEvidence(failure))};
    account.remedy = difference
                         ? "Indexes differ between nodes: give --gid a subnet or vlan:N, or leave it out."
                     : failure.nextStep.empty()
                         ? "Check the cables, the switch ports, the VLAN and any firewall between them."
                         : failure.nextStep;
    if (hasGids(reading)) account.rerun = everyGidPair(reading);
    addPairThatWorks(reading, trials, account);
    return account;
}

int mtuOf(const Side& side) {
    return side.port ? side.port->mtu : side.interface ? side.interface->mtu : 0;
}

std::string mtuRemedy(const Side& small, const Side& large) {
    const auto* theirs = large.port ? large.node->interface(large.port->netdev) : large.interface;
    if (!theirs || (small.port && small.port->linkLayer == LinkLayer::InfiniBand))
        return "Give both ports the same MTU; on InfiniBand the subnet manager sets it.";
    return fmt::format("If the switches allow it, run `ip link set {} mtu {}` on {}.",
                       shellWord(small.port ? small.port->netdev : small.interface->name), theirs->mtu,
                       small.name());
}

} // namespace

bool gidsDiffer(const Reading& reading) {
    return gidDifference(reading).has_value();
}

void addPairThatWorks(const Reading& reading, const std::vector<const Trial*>& trials, Account& account) {
    const auto works = std::ranges::find_if(trials, &Trial::arrived);
    if (works == trials.end()) {
        if (!trials.empty())
            account.evidence += fmt::format(
                " Other GID pairs were tried ({}), and none got a message through.", trials.size());
        return;
    }
    const auto& ends = (*works)->ends;
    account.message += fmt::format(" A pair that works: {}.", endsInWords(ends));
    account.remedy += fmt::format(" For the pair that works, use {}.", flagsFor(ends));
    account.rerun = rerunBetween(reading, "Rerun with the pair that works", ends);
}

void explainSilence(const Reading& reading, const std::vector<const Trial*>& trials, Notes& notes) {
    const auto difference = gidDifference(reading);
    notes.raise({difference ? "gid-mismatch" : "unreachable", Severity::Error, reading.nodes(),
                 endsInWords(reading.step.ends)},
                [&] { return silenceAccount(reading, trials, difference); });
}

// Once a message was sent, its fate has settled the matter: different subnets may be routed.
void checkGids(const Reading& reading, Notes& notes) {
    if (!hasGids(reading) || reading.series.failure) return;
    const auto difference = gidDifference(reading);
    if (!difference) return notes.passed("gid-mismatch");
    if (!reading.series.points.empty())
        return notes.passed("gid-mismatch", "They differ in subnet or VLAN, and are routed.");
    notes.raise(
        {"gid-mismatch", difference->routable ? Severity::Info : Severity::Warning, reading.nodes(),
         difference->what},
        [&] {
            return Account{
                fmt::format("The GIDs of {} and {} are {}; they can talk only through a router.",
                            reading.step.from(), reading.step.to(), difference->what),
                endsInWords(reading.step.ends) + ".",
                "Indexes differ between nodes. Give --gid a subnet or vlan:N, which is looked up on each.",
                everyGidPair(reading)};
        });
}

void checkReach(const Reading& /*reading*/, Notes& notes) {
    notes.passed("unreachable");
}

void checkPorts(const Reading& reading, Notes& notes) {
    for (const auto& side : reading.sides)
        if ((side.port && side.port->active()) || (side.interface && side.interface->up))
            notes.passed("port-down");
}

void checkMtus(const Reading& reading, Notes& notes) {
    if (reading.sides.size() < 2 || reading.sides[0].nicName().empty()) return;
    // Striped, the busiest of one end need not face the busiest of the other.
    if (std::ranges::any_of(reading.sides, [](const Side& side) { return side.path.carriers.size() > 1; }))
        return notes.unchecked("mtu-mismatch", "The traffic was striped over several networks.");
    const auto bounds = std::ranges::minmax_element(reading.sides, {}, mtuOf);
    const auto &small = *bounds.min, &large = *bounds.max;
    if (mtuOf(small) == 0) return notes.unchecked("mtu-mismatch", "The MTU of one end is not known.");
    if (mtuOf(small) == mtuOf(large)) return notes.passed("mtu-mismatch");
    notes.raise({"mtu-mismatch", Severity::Warning, {small.name()}, small.name() + small.nicName()}, [&] {
        return Account{
            fmt::format("{} has a smaller MTU than {}, so the path uses {} B.", small.name(), large.name(),
                        reading.step.mtu != 0 ? reading.step.mtu : mtuOf(small)),
            fmt::format("{} on {} has {} B, and {} on {} has {} B. That costs a few percent of bandwidth.",
                        small.nicName(), small.name(), mtuOf(small), large.nicName(), large.name(),
                        mtuOf(large)),
            mtuRemedy(small, large)};
    });
}

void checkMemlock(const Reading& reading, Notes& notes) {
    const auto& failure = reading.series.failure;
    if (reading.step.sizes.empty() || (failure && failure->kind == FailureKind::Memlock)) return;
    // Beside the messages, an MPI library locks pools of its own.
    const Bytes needed{reading.step.sizes.back().count + (reading.is(Family::Mpi) ? 1U << 20U : 0)};
    for (const auto& side : reading.sides) {
        if (!side.port) continue;
        const auto limit = side.node->memlock;
        if (const auto cut = side.end->reasons.find("memlock"); cut != side.end->reasons.end()) {
            notes.raise({"memlock", Severity::Warning, {side.name()}, side.name()}, [&] {
                return Account{fmt::format("The locked-memory limit of {} cuts the sweep short, at {}.",
                                           side.name(), formatBytes(reading.step.sizes.back())),
                               fmt::format("By default it would go further, but {}.", cut->second),
                               memlockRemedy};
            });
            continue;
        }
        if (!limit || *limit > needed || reading.series.status == Status::Complete) {
            notes.passed("memlock");
            continue;
        }
        notes.raise({"memlock", Severity::Warning, {side.name()}, side.name()}, [&] {
            return Account{fmt::format("{} may lock too little memory for messages of {}.", side.name(),
                                       formatBytes(reading.step.sizes.back())),
                           fmt::format("The agent's own limit is {}; this test needs more than {}.",
                                       formatBytes(*limit), formatBytes(needed)),
                           memlockRemedy};
        });
    }
}

} // namespace rdmascope::rules
