// Whether the bytes went the way that was asked.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

std::string askedAndObserved(const Reading& reading) {
    return fmt::format("Asked: {}. Observed: {}.", describeAsked(reading.series),
                       describeObserved(reading.run, reading.series));
}

bool tcpOnPurpose(const Step& step) {
    for (const auto* name : {"mca", "env"})
        for (const auto& entry : step.settings.list(name)) {
            const auto [key, value] = splitAssignment(entry);
            const bool selects = key == "btl" || key == "OMPI_MCA_btl" || key == "UCX_TLS" ||
                                 key.ends_with("provider_include") || key == "FI_PROVIDER";
            if (selects && !value.starts_with('^') && contains(value, "tcp")) return true;
        }
    return step.mpiPath == "tcp";
}

Transport askedTransportOf(const Step& step) {
    if (tcpOnPurpose(step)) return Transport::Tcp;
    if (step.mpiPath == "shm") return Transport::SharedMemory;
    return step.ends[0].device.empty() ? Transport::Unknown : Transport::Rdma;
}

Account fallbackAccount(const Reading& reading) {
    const auto& mpi = reading.sides[0].node->mpi;
    const bool ofi = mpi && !mpi->has("pml", "ucx") && mpi->has("mtl", "ofi");
    Account account{
        "MPI used TCP, although both ends have an active RDMA port.", askedAndObserved(reading),
        fmt::format("Use --mpi-path {}; in your own jobs, `mpirun {}`.", ofi ? "ofi" : "ucx",
                    ofi ? "--mca pml cm --mca mtl ofi" : "--mca pml ucx"),
        rerunOf(reading, ofi ? "Rerun over OFI" : "Rerun over UCX", {{"mpi-path", ofi ? "ofi" : "ucx"}})};
    if (!mpi) return account;
    for (const auto* framework : {"pml", "mtl"})
        if (const auto site = mpi->siteParameters.find(framework); site != mpi->siteParameters.end())
            account.evidence += fmt::format(" The site sets {} = {}.", framework, site->second);
    if (!ofi && !mpi->has("pml", "ucx")) {
        account.remedy = "This Open MPI has neither UCX nor OFI: choose one that has with --mpi-prefix.";
        account.rerun.reset();
    }
    return account;
}

bool checkMpiTransport(const Reading& reading, Notes& notes) {
    const auto asked = askedTransportOf(reading.step);
    const auto observed = reading.transport();
    if (asked != Transport::Unknown && asked != observed &&
        !(reading.onOneHost() && reading.step.mpiPath == "auto")) {
        notes.raise({"wrong-path", Severity::Error, reading.nodes(),
                     fmt::format("{}{}", nameOf(asked), nameOf(observed))},
                    [&] {
                        return Account{fmt::format("MPI was to use {}, but used {}.", transportName(asked),
                                                   transportName(observed)),
                                       askedAndObserved(reading),
                                       "Look in the log for the library's reason, and for --mca or --env "
                                       "values that work against --mpi-path."};
                    });
        return false;
    }
    if (asked == Transport::Unknown && observed == Transport::Tcp && !reading.onOneHost() &&
        std::ranges::all_of(reading.sides, &Side::hasActivePort)) {
        notes.raise({"wrong-path", Severity::Warning, reading.nodes(), "fallback"},
                    [&] { return fallbackAccount(reading); });
        return false;
    }
    return true;
}

void checkNic(const Reading& reading, const Side& side, Notes& notes) {
    const bool rdma = side.path.transport == Transport::Rdma;
    const auto& asked = rdma ? side.end->device : side.end->iface;
    const auto& used = rdma ? side.path.device : side.path.netdev;
    if (asked.empty() || used.empty() || asked == used || (!rdma && reading.onOneHost())) return;
    const auto settings = reading.step.settingsOf(*side.end);
    const bool chosen = settings.has("device") || settings.has("iface") || settings.has("gid");
    notes.raise(
        {"wrong-path", chosen ? Severity::Error : Severity::Warning, {side.name()}, asked + " " + used}, [&] {
            return Account{
                fmt::format("On {} the bytes went through {}, not {}.", side.name(), used, asked),
                askedAndObserved(reading),
                rdma ? "Look for UCX_NET_DEVICES, FI_VERBS_DEVICE_NAME or btl_openib_if_include in the "
                       "site's settings."
                     : fmt::format(
                           "The routing table chooses the way out: see `ip route get {}` on {}.",
                           shellWord(reading.sides[&side == &reading.sides[0] ? 1 % reading.sides.size() : 0]
                                         .end->address),
                           side.name())};
        });
}

void checkMarking(const Reading& reading, const Side& side, Notes& notes) {
    if (!side.port) return;
    const auto granted = side.granted("netdev");
    if (const auto& gid = side.end->gid;
        gid && !gid->netdev.empty() && !granted.empty() && granted != gid->netdev)
        notes.raise({"wrong-path", Severity::Error, {side.name()}, gid->netdev + " " + granted}, [&] {
            return Account{
                fmt::format("On {} the queue pair got a GID of {}, not of {}.", side.name(), granted,
                            gid->netdev),
                askedAndObserved(reading),
                "With --connect cm the routing table chooses the GID; --connect manual takes yours.",
                rerunOf(reading, "Rerun connected by hand", {{"connect", "manual"}}), Place::Gid};
        });
    const auto forced = side.port->forcedTrafficClass;
    if (forced && reading.step.settings.has("tclass") && reading.step.settings.integer("tclass") != forced)
        notes.raise({"wrong-path", Severity::Error, {side.name()}, "tclass"}, [&] {
            const auto file = fmt::format("/sys/class/infiniband/{}/tc/{}/traffic_class", side.device->name,
                                          side.port->number);
            return Account{fmt::format("{} overrides traffic class {} with {}.", side.name(),
                                       reading.step.settings.text("tclass"), *forced),
                           fmt::format("{} holds for every application.", file),
                           fmt::format("Leave --tclass out, or have -1 written to {}.", file)};
        });
}

// Ports that share a subnet are chosen first, since they are sure to talk. Routed rails share none.
void checkUnusedPorts(const Reading& reading, Notes& notes) {
    std::vector<End> faster;
    for (const auto& side : reading.sides) {
        if (!side.port || !side.end->reasons.contains("device")) return;
        const auto settings = reading.step.settingsOf(*side.end);
        const auto [device, port] = side.node->fastestPort();
        if (settings.has("gid") || settings.has("iface") || settings.has("port") || !port ||
            device->software || (!side.isSoftware() && !(port->rate > side.port->rate)))
            return;
        faster.push_back({.node = side.name(), .device = device->name, .port = port->number});
    }
    notes.raise({"wrong-path", Severity::Warning, reading.nodes(), "unused port"}, [&] {
        const auto& first = reading.sides[0];
        const auto [device, port] = first.node->fastestPort();
        return Account{
            "Every end has a faster port than the one that was chosen for it.",
            fmt::format("{} used {}, which best matches its peer's subnet, and also has {}.", first.name(),
                        describe(*first.device, *first.port), describe(*device, *port)),
            fmt::format("If those ports are routed to each other, use {}.", flagsFor(faster)),
            rerunBetween(reading, "Rerun on the fastest ports", faster)};
    });
}

void checkRateAgainstLink(const Reading& reading, const Side& side, Notes& notes) {
    const auto* point = reading.step.isLatency() ? nullptr : leadingPoint(reading.series);
    const auto nominal = side.port ? side.port->rate : wireRate(side);
    if (!point || !nominal || side.isSoftware() || side.path.carriers.size() > 1 || reading.onOneHost())
        return;
    const double ways = reading.step.definition == Definition::BothWays ? 2 : 1;
    if (point->rate()->bytesPerSecond <= 1.05 * ways * nominal->bytesPerSecond) return;
    notes.raise({"wrong-path", Severity::Warning, {side.name()}, "rate"}, [&] {
        return Account{
            fmt::format("{} is more than {} on {} can carry, so the bytes took another way too.",
                        formatRate(*point->rate()), side.nicName(), side.name()),
            fmt::format("The link's rate is {}. {}", formatRate(*nominal), askedAndObserved(reading)),
            "Hold the test to one port with --device or --iface."};
    });
}

void checkWorldSize(const Reading& reading, const Side& side, Notes& notes) {
    const auto asked = static_cast<std::size_t>(reading.step.settings.integer("ranks").value_or(1));
    const auto started = side.facts->processes.size();
    if (started == 0 || started >= asked) return;
    notes.raise({"mpi-environment", Severity::Error, {side.name()}, "world"}, [&] {
        return Account{fmt::format("The MPI world is smaller than asked: {} has {} of {} ranks.", side.name(),
                                   started, asked),
                       "Counted from the ranks that reported.",
                       "Make mpirun and the library come from one installation, with --mpi-prefix."};
    });
}

} // namespace

void checkWrongPath(const Reading& reading, Notes& notes) {
    if (reading.transport() == Transport::Unknown)
        return notes.unchecked("wrong-path",
                               "Neither the library nor the counters have said which way the bytes went.");
    if (reading.is(Family::Mpi) && !checkMpiTransport(reading, notes)) return;
    for (const auto& side : reading.sides) {
        if (side.path.transport == Transport::Rdma || side.path.transport == Transport::Tcp)
            checkNic(reading, side, notes);
        checkMarking(reading, side, notes);
        checkRateAgainstLink(reading, side, notes);
    }
    checkUnusedPorts(reading, notes);
    if (reading.sides[0].path.confirmed)
        notes.passed("wrong-path");
    else if (reading.series.status != Status::Running)
        notes.unchecked("wrong-path",
                        "The transport is the one asked for, but no counter confirms the port.");
}

void checkMpiEnvironment(const Reading& reading, Notes& notes) {
    if (!reading.is(Family::Mpi)) return;
    const auto& first = reading.sides[0];
    const bool explained = std::ranges::count(notes.troubles(), "mpi-environment") != 0;
    checkSharedAddress(reading, notes);
    for (const auto& side : reading.sides) {
        if (!side.node || !side.node->mpi)
            return notes.unchecked("mpi-environment", "MPI has not been looked for on every node.");
        checkWorldSize(reading, side, notes);
        const auto &ours = first.node->mpi->version, &theirs = side.node->mpi->version;
        if (explained || ours == theirs || reading.step.settingsOf(*side.end).has("mpi-prefix")) continue;
        notes.raise({"mpi-environment", Severity::Warning, {side.name()}, theirs}, [&] {
            return Account{
                fmt::format("{} and {} have different Open MPI versions.", first.name(), side.name()),
                fmt::format("They are {} and {}.", ours.empty() ? "none" : ours,
                            theirs.empty() ? "none" : theirs),
                "Name one installation that all nodes have with --mpi-prefix, or load it with --setup."};
        });
    }
    if (!reading.series.failure) notes.passed("mpi-environment");
}

void checkSoftwareRdma(const Reading& reading, Notes& notes) {
    for (const auto& side : reading.sides)
        if (side.device && side.device->software)
            notes.raise({"software-rdma", Severity::Info, {side.name()}}, [&] {
                return Account{
                    fmt::format("{} is {}: its numbers say nothing about RDMA hardware.", side.device->name,
                                side.device->iwarp ? "Soft-iWARP" : "Soft-RoCE"),
                    fmt::format("On {} the kernel's {} driver does the NIC's work, over {}.", side.name(),
                                side.device->driver, side.port->netdev),
                    "Use it to try things out; for figures, choose a hardware device with --device."};
            });
}

} // namespace rdmascope::rules
