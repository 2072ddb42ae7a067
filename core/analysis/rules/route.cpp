// Whether the bytes went the way that was asked.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/transport/mpi/openmpi/mca.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

std::string wrongNicRemedy(const SeriesView& view, const EndView& end) {
    if (end.path.protocol == Protocol::Rdma)
        return fmt::format("Look for {} in the site's settings.", openmpi::portVariables);
    const bool isFirst = &end == &view.ends.front();
    const auto& peer = view.ends[isFirst && view.ends.size() > 1 ? 1 : 0];
    return fmt::format("The routing table chooses the way out: see `ip route get {}` on {}.",
                       shellWord(peer.asked->address), end.name());
}

void checkNic(const SeriesView& view, const EndView& end, FindingSink& sink) {
    const bool rdma = end.path.protocol == Protocol::Rdma;
    const auto& asked = rdma ? end.asked->device : end.asked->iface;
    const auto& used = rdma ? end.path.device : end.path.netdev;
    if (asked.empty() || used.empty() || asked == used || (!rdma && view.onOneHost())) return;
    const auto settings = view.step.settingsOf(*end.asked);
    const bool chosen = settings.has(key::device) || settings.has(key::iface) || settings.has(key::gid);
    sink.raise(
        {RuleId::WrongPath, chosen ? Severity::Error : Severity::Warning, {end.name()}, asked + " " + used},
        [&] {
            return FindingText{
                fmt::format("On {} the bytes went through {}, not {}.", end.name(), used, asked),
                askedAndObserved(view), wrongNicRemedy(view, end)};
        });
}

void checkMarking(const SeriesView& view, const EndView& end, FindingSink& sink) {
    if (!end.port) return;
    const auto granted = end.facts->granted.netdev;
    if (const auto& gid = end.asked->gid;
        gid && !gid->netdev.empty() && !granted.empty() && granted != gid->netdev)
        sink.raise({RuleId::WrongPath, Severity::Error, {end.name()}, gid->netdev + " " + granted}, [&] {
            return FindingText{
                fmt::format("On {} the queue pair got a GID of {}, not of {}.", end.name(), granted,
                            gid->netdev),
                askedAndObserved(view),
                "With --connect cm the routing table chooses the GID; --connect manual takes yours.",
                rerunOf(view, "Rerun connected by hand", {{key::connect, "manual"}}), Place::Gid};
        });
    const auto forced = end.port->forcedTrafficClass;
    if (forced && view.step.settings.has(key::tclass) && view.step.settings[key::tclass] != forced)
        sink.raise({RuleId::WrongPath, Severity::Error, {end.name()}, "tclass"}, [&] {
            const auto file = fmt::format("/sys/class/infiniband/{}/tc/{}/traffic_class", end.device->name,
                                          end.port->number);
            return FindingText{fmt::format("{} overrides traffic class {} with {}.", end.name(),
                                           view.step.settings.text(key::tclass), *forced),
                               fmt::format("{} holds for every application.", file),
                               fmt::format("Leave --tclass out, or have -1 written to {}.", file)};
        });
}

// Ports that share a subnet are chosen first, since they are sure to talk. Routed rails share none.
void checkUnusedPorts(const SeriesView& view, FindingSink& sink) {
    std::vector<End> faster;
    for (const auto& end : view.ends) {
        if (!end.port || end.asked->reasonFor(key::device).empty()) return;
        const auto settings = view.step.settingsOf(*end.asked);
        const auto [device, port] = end.node->fastestPort();
        if (settings.has(key::gid) || settings.has(key::iface) || settings.has(key::port) || !port ||
            device->software || (!end.isSoftware() && !(port->rate > end.port->rate)))
            return;
        faster.push_back({.node = end.name(), .device = device->name, .port = port->number});
    }
    sink.raise({RuleId::WrongPath, Severity::Warning, view.nodes(), "unused port"}, [&] {
        const auto& first = view.ends[0];
        const auto [device, port] = first.node->fastestPort();
        return FindingText{
            "Every end has a faster port than the one that was chosen for it.",
            fmt::format("{} used {}, which best matches its peer's subnet, and also has {}.", first.name(),
                        describe(*first.device, *first.port), describe(*device, *port)),
            fmt::format("If those ports are routed to each other, use {}.", flagsFor(faster)),
            rerunBetween(view, "Rerun on the fastest ports", faster)};
    });
}

void checkRateAgainstLink(const SeriesView& view, const EndView& end, FindingSink& sink) {
    const auto* point = view.step.isLatency() ? nullptr : leadingPoint(view.series);
    const auto nominal = end.port ? end.port->rate : wireRate(end);
    if (!point || !nominal || end.isSoftware() || end.path.isStriped() || view.onOneHost()) return;
    const double ways = view.step.definition == Definition::BothWays ? 2 : 1;
    if (point->rate()->bytesPerSecond <= 1.05 * ways * bondedLinksOf(end) * nominal->bytesPerSecond) return;
    sink.raise({RuleId::WrongPath, Severity::Warning, {end.name()}, "rate"}, [&] {
        return FindingText{
            fmt::format("{} is more than {} on {} can carry, so the bytes took another way too.",
                        formatRate(*point->rate()), end.nicName(), end.name()),
            fmt::format("The link's rate is {}. {}", formatRate(*nominal), askedAndObserved(view)),
            "Hold the test to one port with --device or --iface."};
    });
}

} // namespace

std::string askedAndObserved(const SeriesView& view) {
    return fmt::format("Asked: {}. Observed: {}.", describeAsked(view.series),
                       describeObserved(view.run, view.series));
}

void checkWrongPath(const SeriesView& view, FindingSink& sink) {
    if (view.protocol() == Protocol::Unknown)
        return sink.unchecked(RuleId::WrongPath,
                              "Neither the library nor the counters have said which way the bytes went.");
    if (view.is(TransportId::Mpi) && !checkMpiProtocol(view, sink)) return;
    for (const auto& end : view.ends) {
        if (end.path.protocol == Protocol::Rdma || end.path.protocol == Protocol::Tcp)
            checkNic(view, end, sink);
        checkMarking(view, end, sink);
        checkRateAgainstLink(view, end, sink);
    }
    checkUnusedPorts(view, sink);
    if (view.ends[0].path.confirmed)
        sink.passed(RuleId::WrongPath);
    else if (view.series.status != Status::Running)
        sink.unchecked(RuleId::WrongPath,
                       "The transport is the one asked for, but no counter confirms the port.");
}

void checkSoftwareRdma(const SeriesView& view, FindingSink& sink) {
    for (const auto& end : view.ends)
        if (end.device && end.device->software)
            sink.raise({RuleId::SoftwareRdma, Severity::Info, {end.name()}}, [&] {
                return FindingText{
                    fmt::format("{} is {}: its numbers say nothing about RDMA hardware.", end.device->name,
                                end.device->iwarp ? "Soft-iWARP" : "Soft-RoCE"),
                    fmt::format("On {} the kernel's {} driver does the NIC's work, over {}.", end.name(),
                                end.device->driver, end.port->netdev),
                    "Use it to try things out; for figures, choose a hardware device with --device."};
            });
}

} // namespace rdmascope::rules
