// What the links can carry, and whether they do.
#include "core/analysis/figures.h"
#include "core/analysis/pcie.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

constexpr Bytes largeMessage{64U << 10U};
constexpr std::string_view noPcieFacts = "The NIC is virtual, or the kernel does not show its PCIe link.";

const PciHop* narrowestOf(const Side& side) {
    return side.isSoftware() ? nullptr : narrowestHop(*side.attachment());
}

// A link joins a port to the device under it, and can do what the lesser of the two can.
void checkTraining(const Side& side, const PciHop& lower, const PciHop& upper, FindingSink& sink) {
    const auto present = presentLink(lower), ours = bestLink(lower), theirs = bestLink(upper);
    if (!present || !ours || !theirs) return;
    const PcieLink best{std::min(ours->gigatransfers, theirs->gigatransfers),
                        std::min(ours->width, theirs->width)};
    if (present->rate() >= best.rate()) return;
    sink.raise({"link-degraded", Severity::Warning, {side.name()}, side.name() + lower.address}, [&] {
        return FindingText{
            fmt::format("A PCIe link above {} on {} trained at {}, though both its ends can do {}.",
                        side.nicName(), side.name(), present->name(), best.name()),
            describe(lower) + ".",
            fmt::format("Reseat the card or riser, and check the slot's BIOS setting; `lspci -vvs {}` shows "
                        "LnkCap and LnkSta.",
                        lower.address)};
    });
}

void checkPortTraining(const SeriesView& view, const Side& side, FindingSink& sink) {
    if (!side.port || side.isSoftware() || !side.port->active() || !side.port->rate) return;
    const auto faster = std::ranges::find_if(view.sides, [&](const Side& other) {
        return other.port && !side.device->model.empty() && other.device->model == side.device->model &&
               other.port->rate > side.port->rate;
    });
    const bool oneLane = side.port->linkLayer == LinkLayer::InfiniBand && side.port->width == 1;
    if (!oneLane && faster == view.sides.end()) return;
    sink.raise({"link-degraded", Severity::Warning, {side.name()}, side.name() + side.nicName()}, [&] {
        return FindingText{fmt::format("{} on {} came up at only {}.", side.nicName(), side.name(),
                                       formatRate(*side.port->rate)),
                           oneLane ? "It runs on one lane."
                                   : fmt::format("The same model on {} runs at {}.", faster->name(),
                                                 formatRate(*faster->port->rate)),
                           "Reseat or change the cable, and check the switch port's speed; `iblinkinfo` or "
                           "`ethtool` shows both ends.",
                           std::nullopt, Place::Port};
    });
}

FindingText belowCeilingText(const SeriesView& view, const Point& point, const Ceiling& ceiling,
                             const std::vector<std::string>& troubles) {
    const auto rate = *point.rate();
    FindingText finding{
        fmt::format("{} reaches only {} of what {} on {} can carry.", view.step.test,
                    formatShare(rate.bytesPerSecond / ceiling.rate.bytesPerSecond), ceiling.hop,
                    ceiling.node),
        fmt::format("Its best is {} at {}, of {}. {}", formatRate(rate),
                    formatBytes(point.bytes) + fewSamplesNote(point), formatRate(ceiling.rate),
                    troubles.empty() ? "No cause was found."
                                     : fmt::format("Also found on this path: {}.", join(troubles))),
        "One stream may be too few, or a link between switches may be slower than the ports."};
    if (view.is(Family::Verbs)) {
        finding.remedy =
            "Try --qps 4: if that fills the link, one queue pair is the limit, and if not, look between the "
            "switches.";
        finding.rerun = rerunOf(view, "Rerun with 4 queue pairs", {{key::qps, "4"}, {key::verify, ""}});
    }
    return finding;
}

} // namespace

void checkPcieLimit(const SeriesView& view, FindingSink& sink) {
    for (const auto& side : view.sides) {
        if (!side.attachment() || view.onOneHost()) continue;
        const auto* hop = narrowestOf(side);
        const auto wire = wireRate(side);
        if (!hop || !wire) {
            sink.unchecked("pcie-limit", noPcieFacts);
        } else if (const auto link = *presentLink(*hop); link.rate() < *wire) {
            sink.raise({"pcie-limit", Severity::Warning, {side.name()}, side.name() + hop->address}, [&] {
                return FindingText{
                    fmt::format("{} caps {} on {} at about {}, of the port's {}.", link.name(),
                                side.nicName(), side.name(), formatRate(link.rate()), formatRate(*wire)),
                    fmt::format("The narrowest hop is {}.", describe(*hop)),
                    "Move the card to a faster or wider slot; `lspci -tv` shows what it hangs on."};
            });
        } else {
            sink.passed("pcie-limit");
        }
    }
}

void checkLinkDegraded(const SeriesView& view, FindingSink& sink) {
    for (const auto& side : view.sides) {
        if (!side.attachment() || view.onOneHost()) continue;
        checkPortTraining(view, side, sink);
        if (!narrowestOf(side)) {
            sink.unchecked("link-degraded", noPcieFacts);
            continue;
        }
        const auto& chain = side.attachment()->pci;
        for (auto lower = std::ssize(chain) - 1; lower >= 0; lower -= 2)
            checkTraining(side, chain[lower], chain[std::max<std::ptrdiff_t>(lower - 1, 0)], sink);
        sink.passed("link-degraded");
    }
}

void checkCeiling(const SeriesView& view, FindingSink& sink) {
    const auto& step = view.step;
    if (step.isLatency() || view.series.status != Status::Complete || step.purpose == Purpose::Load ||
        view.onOneHost())
        return;
    if (view.run.nodes.size() > 2 && view.run.plan.settings[key::pairs] != "first")
        return sink.unchecked(
            "below-ceiling",
            "Many pairs are held against each other; --require 'bw>90%' holds each against its link.");
    const auto ceiling = ceilingOf(view);
    const auto* point = leadingPoint(view.series);
    if (!ceiling) return sink.unchecked("below-ceiling", "The path has no link rate that means anything.");
    if (!point || view.series.points.back().bytes < largeMessage)
        return sink.unchecked("below-ceiling", "It takes messages of 64 KiB or more to fill a link.");
    // Both ways at once, each direction also carries the other's acknowledgements.
    const double healthy = step.definition == Definition::BothWays ? 0.8 : 0.9;
    if (point->rate()->bytesPerSecond >= healthy * ceiling->rate.bytesPerSecond)
        return sink.passed("below-ceiling");
    // One TCP stream is bound by its CPU long before a fast link is full.
    const bool boundByCpu = view.transport() == Transport::Tcp && point->rate()->gigabits() > 9;
    const auto troubles = sink.troubles();
    sink.raise(
        {"below-ceiling", boundByCpu ? Severity::Info : Severity::Warning, view.nodes(), pairKey(step)},
        [&] { return belowCeilingText(view, *point, *ceiling, troubles); });
}

} // namespace rdmascope::rules
