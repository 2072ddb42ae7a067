// RoCE's settings: whether the traffic is lossless, whether the ends agree, and what a small MTU costs.
#include "core/analysis/roce.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/analysis/wording.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

constexpr std::string_view qosUnread = "The interface's driver does not tell its trust mode and PFC.";

// Sites usually mark RoCE with DSCP 26.
std::optional<int> losslessDscpOf(const Qos& qos) {
    constexpr int usualDscp = 26, dscpCount = 64;
    if (qos.hasPfc(qos.priorityOf(usualDscp))) return usualDscp;
    for (int dscp = 0; dscp < dscpCount; ++dscp)
        if (qos.hasPfc(qos.priorityOf(dscp))) return dscp;
    return std::nullopt;
}

FindingText noPfcText(const SeriesView& view, const EndView& end, const RoceSettings& settings) {
    const auto& qos = *settings.qos;
    FindingText finding{
        fmt::format("On {} the traffic has priority {}, which has no PFC, so it is not lossless.", end.name(),
                    *settings.priority),
        fmt::format("{} on {}: {}.", end.wireInterface(), end.name(), describe(settings)),
        "That is right for a fabric that relies on ECN alone. Otherwise turn PFC on, as with `dcb pfc set`."};
    if (qos.pfcPriorities.empty()) return finding;
    if (qos.trust == Trust::Pcp) {
        finding.remedy =
            fmt::format("For the lossless class, use a VLAN's GID and --sl {}.", qos.pfcPriorities.front());
    } else if (const auto dscp = losslessDscpOf(qos)) {
        constexpr int ecnCapable = 2;
        const auto trafficClass = std::to_string(*dscp * 4 + ecnCapable);
        finding.remedy = fmt::format("For the lossless class, use --tclass {}.", trafficClass);
        finding.rerun = rerunOf(view, "Rerun in the lossless class", {{key::tclass, trafficClass}});
    } else {
        finding.remedy = "No DSCP leads to a priority with PFC; map one, as with `dcb app add`.";
    }
    return finding;
}

struct QosOfLink {
    const EndView* end;
    const Interface* link;
    std::optional<int> dscp;

    std::string text() const {
        const auto& qos = *link->qos;
        std::vector parts{describe(qos)};
        if (qos.trust == Trust::Dscp)
            parts.push_back(dscp ? fmt::format("DSCP {} has priority {}", *dscp, qos.priorityOf(*dscp))
                                 : describeDscpMap(qos));
        return fmt::format("{} on {}: {}.", link->name, end->name(), join(parts, " · "));
    }
};

// Where the traffic's DSCP is not known, it could be any.
bool treatAlike(const QosOfLink& one, const QosOfLink& other) {
    const auto &ours = *one.link->qos, &theirs = *other.link->qos;
    if (ours.trust != theirs.trust || ours.pfcPriorities != theirs.pfcPriorities) return false;
    if (ours.pfcPriorities.empty() && ours.globalPause != theirs.globalPause) return false;
    if (ours.trust == Trust::Pcp) return true;
    if (one.dscp && other.dscp) return ours.priorityOf(*one.dscp) == theirs.priorityOf(*other.dscp);
    return describeDscpMap(ours) == describeDscpMap(theirs);
}

// Of a link's rate: a packet has 82 bytes of headers, checksums and gaps around its payload.
double payloadShareAt(int mtu) {
    return mtu / (mtu + 82.0);
}

} // namespace

// Our default class is rarely the site's lossless one, so that alone is no fault.
void checkPfc(const SeriesView& view, FindingSink& sink) {
    if (view.onOneHost()) return;
    const bool classWasChosen = view.step.settings[key::tclass] > 0 || view.step.settings[key::sl] > 0;
    for (const auto& end : view.ends) {
        const auto settings = roceSettingsOf(view, end);
        if (!settings) continue;
        const auto& qos = settings->qos;
        if (!qos) {
            sink.unchecked(RuleId::NoPfc, qosUnread);
        } else if (!settings->priority) {
            sink.unchecked(RuleId::NoPfc,
                           "The library chooses the traffic's priority, and does not say which.");
        } else if (qos->hasPfc(*settings->priority) || (qos->globalPause && qos->pfcPriorities.empty())) {
            sink.passed(RuleId::NoPfc);
        } else {
            const bool matters =
                (classWasChosen && !qos->pfcPriorities.empty()) || sink.hasFound(RuleId::PacketLoss);
            sink.raise({RuleId::NoPfc,
                        matters ? Severity::Warning : Severity::Info,
                        {end.name()},
                        describe(*settings)},
                       [&] { return noPfcText(view, end, *settings); });
        }
    }
}

void checkQosMismatch(const SeriesView& view, FindingSink& sink) {
    if (view.onOneHost()) return;
    std::vector<QosOfLink> links;
    for (const auto& end : view.ends) {
        const auto settings = roceSettingsOf(view, end);
        if (!settings) return;
        if (!settings->qos) return sink.unchecked(RuleId::QosMismatch, qosUnread);
        for (const auto* link : end.links())
            if (link->qos) links.push_back({&end, link, settings->dscp});
    }
    const auto odd =
        std::ranges::find_if(links, [&](const QosOfLink& one) { return !treatAlike(links.front(), one); });
    if (odd == links.end()) return sink.passed(RuleId::QosMismatch);

    const auto& first = links.front();
    const auto kinds = describe(*first.link->qos) + describe(*odd->link->qos);
    sink.raise({RuleId::QosMismatch, Severity::Warning, {first.end->name(), odd->end->name()}, kinds}, [&] {
        return FindingText{
            fmt::format("{} on {} and {} on {} differ in trust mode, priority or flow control.",
                        first.link->name, first.end->name(), odd->link->name, odd->end->name()),
            first.text() + " " + odd->text(),
            "Give every port the switches' settings; `dcb pfc show` and `dcb app show` list them."};
    });
}

void checkSmallMtu(const SeriesView& view, FindingSink& sink) {
    constexpr int largestMtu = 4096;
    if (view.onOneHost() || view.step.isLatency()) return;
    for (const auto& end : view.ends) {
        const auto settings = roceSettingsOf(view, end);
        if (!settings || !end.port->canBeOpened() || end.port->mtu >= largestMtu) continue;
        sink.raise({RuleId::SmallMtu, Severity::Info, {end.name()}, std::to_string(end.port->mtu)}, [&] {
            const double now = payloadShareAt(end.port->mtu), best = payloadShareAt(largestMtu);
            return FindingText{fmt::format("RoCE's MTU is {} B, which costs {} of the bandwidth.",
                                           end.port->mtu, formatShare(1 - now / best)),
                               fmt::format("{} on {}: {}. Payload is {:.1f}% of the link, and with an MTU of "
                                           "{} B it would be {:.1f}%.",
                                           end.nicName(), end.name(), describe(*settings), 100 * now,
                                           largestMtu, 100 * best),
                               "Where the switches allow it, give the interfaces an MTU of 4200 or more."};
        });
    }
}

} // namespace rdmascope::rules
