// What the links can carry, and whether they do.
#include "core/analysis/figures.h"
#include "core/analysis/pcie.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/analysis/wording.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

constexpr Bytes largeMessage{64U << 10U};
constexpr std::string_view noPcieFacts = "The NIC is virtual, or the kernel does not show its PCIe link.";

const PciHop* narrowestOf(const EndView& end) {
    return end.isSoftware() ? nullptr : narrowestHop(*end.attachment());
}

// A link joins a port to the device under it, and can do what the lesser of the two can.
void checkTraining(const EndView& end, const PciHop& lower, const PciHop& upper, FindingSink& sink) {
    const auto present = presentLink(lower), ours = bestLink(lower), theirs = bestLink(upper);
    if (!present || !ours || !theirs) return;
    const PcieLink best{std::min(ours->gigatransfers, theirs->gigatransfers),
                        std::min(ours->width, theirs->width)};
    if (present->rate() >= best.rate()) return;
    sink.raise({RuleId::LinkDegraded, Severity::Warning, {end.name()}, end.name() + lower.address}, [&] {
        return FindingText{
            fmt::format("A PCIe link above {} on {} trained at {}, though both its ends can do {}.",
                        end.nicName(), end.name(), present->name(), best.name()),
            describe(lower) + ".",
            fmt::format("Reseat the card or riser, and check the slot's BIOS setting; `lspci -vvs {}` shows "
                        "LnkCap and LnkSta.",
                        lower.address)};
    });
}

void checkPortTraining(const SeriesView& view, const EndView& end, FindingSink& sink) {
    if (!end.port || end.isSoftware() || !end.port->active() || !end.port->rate) return;
    const auto faster = std::ranges::find_if(view.ends, [&](const EndView& other) {
        return other.port && !end.device->model.empty() && other.device->model == end.device->model &&
               other.port->rate > end.port->rate;
    });
    const bool oneLane = end.port->linkLayer == LinkLayer::InfiniBand && end.port->width == 1;
    if (!oneLane && faster == view.ends.end()) return;
    sink.raise({RuleId::LinkDegraded, Severity::Warning, {end.name()}, end.name() + end.nicName()}, [&] {
        return FindingText{fmt::format("{} on {} came up at only {}.", end.nicName(), end.name(),
                                       formatRate(*end.port->rate)),
                           oneLane ? "It runs on one lane."
                                   : fmt::format("The same model on {} runs at {}.", faster->name(),
                                                 formatRate(*faster->port->rate)),
                           "Reseat or change the cable, and check the switch port's speed; `iblinkinfo` or "
                           "`ethtool` shows both ends.",
                           std::nullopt, Place::Port};
    });
}

FindingText belowCeilingText(const SeriesView& view, const Point& point, const Ceiling& ceiling,
                             const std::vector<RuleId>& troubles) {
    const auto rate = *point.rate();
    std::vector<std::string> others(troubles.size());
    std::ranges::transform(troubles, others.begin(), nameOf<RuleId>);
    FindingText finding{
        fmt::format("{} reaches only {} of what {} on {} can carry.", view.step.test,
                    formatShare(rate.bytesPerSecond / ceiling.rate.bytesPerSecond), ceiling.hop.name,
                    ceiling.node),
        fmt::format("Its best is {} at {}, of {}. {}", formatRate(rate),
                    formatBytes(point.bytes) + fewSamplesNote(point.fewSamples()), formatRate(ceiling.rate),
                    troubles.empty() ? "No cause was found."
                                     : fmt::format("Also found on this path: {}.", join(others))),
        "One stream may be too few, or a link between switches may be slower than the ports."};
    if (view.test && view.step.settings.hasEffect(key::qps, *view.test)) {
        finding.remedy =
            "Try --qps 4: if that fills the link, one queue pair is the limit, and if not, look between the "
            "switches.";
        finding.rerun = rerunOf(view, "Rerun with 4 queue pairs", {{key::qps, "4"}, {key::verify, ""}});
    }
    return finding;
}

} // namespace

void checkPcieLimit(const SeriesView& view, FindingSink& sink) {
    for (const auto& end : view.ends) {
        if (!end.attachment() || view.onOneHost()) continue;
        const auto* hop = narrowestOf(end);
        const auto wire = wireRate(end);
        if (!hop || !wire) {
            sink.unchecked(RuleId::PcieLimit, noPcieFacts);
        } else if (const auto link = *presentLink(*hop); link.rate() < *wire) {
            sink.raise({RuleId::PcieLimit, Severity::Warning, {end.name()}, end.name() + hop->address}, [&] {
                return FindingText{
                    fmt::format("{} caps {} on {} at about {}, of the port's {}.", link.name(), end.nicName(),
                                end.name(), formatRate(link.rate()), formatRate(*wire)),
                    fmt::format("The narrowest hop is {}.", describe(*hop)),
                    "Move the card to a faster or wider slot; `lspci -tv` shows what it hangs on."};
            });
        } else {
            sink.passed(RuleId::PcieLimit);
        }
    }
}

void checkLinkDegraded(const SeriesView& view, FindingSink& sink) {
    for (const auto& end : view.ends) {
        if (!end.attachment() || view.onOneHost()) continue;
        checkPortTraining(view, end, sink);
        if (!narrowestOf(end)) {
            sink.unchecked(RuleId::LinkDegraded, noPcieFacts);
            continue;
        }
        const auto& chain = end.attachment()->pci;
        for (auto lower = std::ssize(chain) - 1; lower >= 0; lower -= 2)
            checkTraining(end, chain[lower], chain[std::max<std::ptrdiff_t>(lower - 1, 0)], sink);
        sink.passed(RuleId::LinkDegraded);
    }
}

void checkCeiling(const SeriesView& view, FindingSink& sink) {
    const auto& step = view.step;
    if (step.isLatency() || view.series.status != Status::Complete || step.purpose == Purpose::Load ||
        view.onOneHost())
        return;
    if (view.run.nodes.size() > 2 && view.run.plan.settings[key::pairs] != Pattern::First)
        return sink.unchecked(
            RuleId::BelowCeiling,
            "Many pairs are held against each other; --require 'bw>90%' holds each against its link.");
    const auto ceiling = ceilingOf(view);
    const auto* point = leadingPoint(view.series);
    if (!ceiling)
        return sink.unchecked(RuleId::BelowCeiling, "The path has no link rate that means anything.");
    if (!point || view.series.points.back().bytes < largeMessage)
        return sink.unchecked(RuleId::BelowCeiling, "It takes messages of 64 KiB or more to fill a link.");
    // Both ways at once, each direction also carries the other's acknowledgements.
    const double healthy = step.definition == Definition::BothWays ? 0.8 : 0.9;
    if (point->rate()->bytesPerSecond >= healthy * ceiling->rate.bytesPerSecond)
        return sink.passed(RuleId::BelowCeiling);
    // One TCP stream is bound by its CPU long before a fast link is full.
    const bool boundByCpu = view.protocol() == Protocol::Tcp && point->rate()->gigabits() > 9;
    const auto troubles = sink.troubles();
    sink.raise({RuleId::BelowCeiling, boundByCpu ? Severity::Info : Severity::Warning, view.nodes(),
                step.seriesKey().text()},
               [&] { return belowCeilingText(view, *point, *ceiling, troubles); });
}

} // namespace rdmascope::rules
