// Whether the bytes went the way that was asked.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

std::string askedAndObserved(const SeriesView& view) {
    return fmt::format("Asked: {}. Observed: {}.", describeAsked(view.series),
                       describeObserved(view.run, view.series));
}

bool tcpOnPurpose(const Step& step) {
    for (const auto name : SettingNames{key::mca, key::env})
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

FindingText fallbackText(const SeriesView& view) {
    const auto& mpi = view.sides[0].node->mpi;
    const bool ofi = mpi && !mpi->has("pml", "ucx") && mpi->has("mtl", "ofi");
    FindingText finding{
        "MPI used TCP, although both ends have an active RDMA port.", askedAndObserved(view),
        fmt::format("Use --mpi-path {}; in your own jobs, `mpirun {}`.", ofi ? "ofi" : "ucx",
                    ofi ? "--mca pml cm --mca mtl ofi" : "--mca pml ucx"),
        rerunOf(view, ofi ? "Rerun over OFI" : "Rerun over UCX", {{key::mpiPath, ofi ? "ofi" : "ucx"}})};
    if (!mpi) return finding;
    for (const auto* framework : {"pml", "mtl"})
        if (const auto site = mpi->siteParameters.find(framework); site != mpi->siteParameters.end())
            finding.evidence += fmt::format(" The site sets {} = {}.", framework, site->second);
    if (!ofi && !mpi->has("pml", "ucx")) {
        finding.remedy = "This Open MPI has neither UCX nor OFI: choose one that has with --mpi-prefix.";
        finding.rerun.reset();
    }
    return finding;
}

bool checkMpiTransport(const SeriesView& view, FindingSink& sink) {
    const auto asked = askedTransportOf(view.step);
    const auto observed = view.transport();
    if (asked != Transport::Unknown && asked != observed &&
        !(view.onOneHost() && view.step.mpiPath == "auto")) {
        sink.raise({"wrong-path", Severity::Error, view.nodes(),
                    fmt::format("{}{}", nameOf(asked), nameOf(observed))},
                   [&] {
                       return FindingText{fmt::format("MPI was to use {}, but used {}.", transportName(asked),
                                                      transportName(observed)),
                                          askedAndObserved(view),
                                          "Look in the log for the library's reason, and for --mca or --env "
                                          "values that work against --mpi-path."};
                   });
        return false;
    }
    if (asked == Transport::Unknown && observed == Transport::Tcp && !view.onOneHost() &&
        std::ranges::all_of(view.sides, &Side::hasActivePort)) {
        sink.raise({"wrong-path", Severity::Warning, view.nodes(), "fallback"},
                   [&] { return fallbackText(view); });
        return false;
    }
    return true;
}

void checkNic(const SeriesView& view, const Side& side, FindingSink& sink) {
    const bool rdma = side.path.transport == Transport::Rdma;
    const auto& asked = rdma ? side.end->device : side.end->iface;
    const auto& used = rdma ? side.path.device : side.path.netdev;
    if (asked.empty() || used.empty() || asked == used || (!rdma && view.onOneHost())) return;
    const auto settings = view.step.settingsOf(*side.end);
    const bool chosen = settings.has(key::device) || settings.has(key::iface) || settings.has(key::gid);
    sink.raise(
        {"wrong-path", chosen ? Severity::Error : Severity::Warning, {side.name()}, asked + " " + used}, [&] {
            return FindingText{
                fmt::format("On {} the bytes went through {}, not {}.", side.name(), used, asked),
                askedAndObserved(view),
                rdma ? "Look for UCX_NET_DEVICES, FI_VERBS_DEVICE_NAME or btl_openib_if_include in the "
                       "site's settings."
                     : fmt::format(
                           "The routing table chooses the way out: see `ip route get {}` on {}.",
                           shellWord(
                               view.sides[&side == &view.sides[0] ? 1 % view.sides.size() : 0].end->address),
                           side.name())};
        });
}

void checkMarking(const SeriesView& view, const Side& side, FindingSink& sink) {
    if (!side.port) return;
    const auto granted = side.granted("netdev");
    if (const auto& gid = side.end->gid;
        gid && !gid->netdev.empty() && !granted.empty() && granted != gid->netdev)
        sink.raise({"wrong-path", Severity::Error, {side.name()}, gid->netdev + " " + granted}, [&] {
            return FindingText{
                fmt::format("On {} the queue pair got a GID of {}, not of {}.", side.name(), granted,
                            gid->netdev),
                askedAndObserved(view),
                "With --connect cm the routing table chooses the GID; --connect manual takes yours.",
                rerunOf(view, "Rerun connected by hand", {{key::connect, "manual"}}), Place::Gid};
        });
    const auto forced = side.port->forcedTrafficClass;
    if (forced && view.step.settings.has(key::tclass) && view.step.settings[key::tclass] != forced)
        sink.raise({"wrong-path", Severity::Error, {side.name()}, "tclass"}, [&] {
            const auto file = fmt::format("/sys/class/infiniband/{}/tc/{}/traffic_class", side.device->name,
                                          side.port->number);
            return FindingText{fmt::format("{} overrides traffic class {} with {}.", side.name(),
                                           view.step.settings.text(key::tclass), *forced),
                               fmt::format("{} holds for every application.", file),
                               fmt::format("Leave --tclass out, or have -1 written to {}.", file)};
        });
}

// Ports that share a subnet are chosen first, since they are sure to talk. Routed rails share none.
void checkUnusedPorts(const SeriesView& view, FindingSink& sink) {
    std::vector<End> faster;
    for (const auto& side : view.sides) {
        if (!side.port || !side.end->reasons.contains("device")) return;
        const auto settings = view.step.settingsOf(*side.end);
        const auto [device, port] = side.node->fastestPort();
        if (settings.has(key::gid) || settings.has(key::iface) || settings.has(key::port) || !port ||
            device->software || (!side.isSoftware() && !(port->rate > side.port->rate)))
            return;
        faster.push_back({.node = side.name(), .device = device->name, .port = port->number});
    }
    sink.raise({"wrong-path", Severity::Warning, view.nodes(), "unused port"}, [&] {
        const auto& first = view.sides[0];
        const auto [device, port] = first.node->fastestPort();
        return FindingText{
            "Every end has a faster port than the one that was chosen for it.",
            fmt::format("{} used {}, which best matches its peer's subnet, and also has {}.", first.name(),
                        describe(*first.device, *first.port), describe(*device, *port)),
            fmt::format("If those ports are routed to each other, use {}.", flagsFor(faster)),
            rerunBetween(view, "Rerun on the fastest ports", faster)};
    });
}

void checkRateAgainstLink(const SeriesView& view, const Side& side, FindingSink& sink) {
    const auto* point = view.step.isLatency() ? nullptr : leadingPoint(view.series);
    const auto nominal = side.port ? side.port->rate : wireRate(side);
    if (!point || !nominal || side.isSoftware() || side.path.carriers.size() > 1 || view.onOneHost()) return;
    const double ways = view.step.definition == Definition::BothWays ? 2 : 1;
    if (point->rate()->bytesPerSecond <= 1.05 * ways * nominal->bytesPerSecond) return;
    sink.raise({"wrong-path", Severity::Warning, {side.name()}, "rate"}, [&] {
        return FindingText{
            fmt::format("{} is more than {} on {} can carry, so the bytes took another way too.",
                        formatRate(*point->rate()), side.nicName(), side.name()),
            fmt::format("The link's rate is {}. {}", formatRate(*nominal), askedAndObserved(view)),
            "Hold the test to one port with --device or --iface."};
    });
}

void checkWorldSize(const SeriesView& view, const Side& side, FindingSink& sink) {
    const auto asked = static_cast<std::size_t>(view.step.settings[key::ranks]);
    const auto started = side.facts->processes.size();
    if (started == 0 || started >= asked) return;
    sink.raise({"mpi-environment", Severity::Error, {side.name()}, "world"}, [&] {
        return FindingText{fmt::format("The MPI world is smaller than asked: {} has {} of {} ranks.",
                                       side.name(), started, asked),
                           "Counted from the ranks that reported.",
                           "Make mpirun and the library come from one installation, with --mpi-prefix."};
    });
}

} // namespace

void checkWrongPath(const SeriesView& view, FindingSink& sink) {
    if (view.transport() == Transport::Unknown)
        return sink.unchecked("wrong-path",
                              "Neither the library nor the counters have said which way the bytes went.");
    if (view.is(Family::Mpi) && !checkMpiTransport(view, sink)) return;
    for (const auto& side : view.sides) {
        if (side.path.transport == Transport::Rdma || side.path.transport == Transport::Tcp)
            checkNic(view, side, sink);
        checkMarking(view, side, sink);
        checkRateAgainstLink(view, side, sink);
    }
    checkUnusedPorts(view, sink);
    if (view.sides[0].path.confirmed)
        sink.passed("wrong-path");
    else if (view.series.status != Status::Running)
        sink.unchecked("wrong-path", "The transport is the one asked for, but no counter confirms the port.");
}

void checkMpiEnvironment(const SeriesView& view, FindingSink& sink) {
    if (!view.is(Family::Mpi)) return;
    const auto& first = view.sides[0];
    const bool explained = std::ranges::count(sink.troubles(), "mpi-environment") != 0;
    checkSharedAddress(view, sink);
    for (const auto& side : view.sides) {
        if (!side.node || !side.node->mpi)
            return sink.unchecked("mpi-environment", "MPI has not been looked for on every node.");
        checkWorldSize(view, side, sink);
        const auto &ours = first.node->mpi->version, &theirs = side.node->mpi->version;
        if (explained || ours == theirs || view.step.settingsOf(*side.end).has(key::mpiPrefix)) continue;
        sink.raise({"mpi-environment", Severity::Warning, {side.name()}, theirs}, [&] {
            return FindingText{
                fmt::format("{} and {} have different Open MPI versions.", first.name(), side.name()),
                fmt::format("They are {} and {}.", ours.empty() ? "none" : ours,
                            theirs.empty() ? "none" : theirs),
                "Name one installation that all nodes have with --mpi-prefix, or load it with --setup."};
        });
    }
    if (!view.series.failure) sink.passed("mpi-environment");
}

void checkSoftwareRdma(const SeriesView& view, FindingSink& sink) {
    for (const auto& side : view.sides)
        if (side.device && side.device->software)
            sink.raise({"software-rdma", Severity::Info, {side.name()}}, [&] {
                return FindingText{
                    fmt::format("{} is {}: its numbers say nothing about RDMA hardware.", side.device->name,
                                side.device->iwarp ? "Soft-iWARP" : "Soft-RoCE"),
                    fmt::format("On {} the kernel's {} driver does the NIC's work, over {}.", side.name(),
                                side.device->driver, side.port->netdev),
                    "Use it to try things out; for figures, choose a hardware device with --device."};
            });
}

} // namespace rdmascope::rules
