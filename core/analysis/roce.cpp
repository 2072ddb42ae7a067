#include "core/analysis/roce.h"

#include "core/base/text.h"

namespace rdmascope {
namespace {

// rdma_cm and the MPI libraries have defaults of their own.
bool isConnectedByHand(const SeriesView& view) {
    return view.is(TransportId::Verbs) && view.step.settings[key::connect] != ConnectMode::Cm;
}

std::optional<int> trafficClassOf(const SeriesView& view, const EndView& end) {
    if (end.port->forcedTrafficClass) return end.port->forcedTrafficClass;
    if (const auto chosen = view.step.settings[key::tclass]) return chosen;
    const auto& granted = end.facts->granted.others;
    if (granted.contains("tclass")) return parseInteger(granted.at("tclass"));
    return isConnectedByHand(view) ? std::optional(0) : std::nullopt;
}

// The service level becomes the priority in the VLAN tag, and a packet without a tag has none.
std::optional<int> tagPriorityOf(const SeriesView& view, const EndView& end) {
    if (!end.asked->gid) return std::nullopt;
    if (!end.asked->gid->vlan) return 0;
    if (const auto chosen = view.step.settings[key::sl]) return chosen;
    return isConnectedByHand(view) ? std::optional(0) : std::nullopt;
}

} // namespace

std::optional<RoceSettings> roceSettingsOf(const SeriesView& view, const EndView& end) {
    if (!end.port || fabricOf(*end.device, *end.port) != FabricKind::Roce) return std::nullopt;
    RoceSettings settings;
    if (const auto trafficClass = trafficClassOf(view, end)) settings.dscp = *trafficClass / 4;
    if (const auto links = end.links(); !links.empty()) {
        settings.qos = links.front()->qos;
        settings.interfaceMtu = links.front()->mtu;
    }
    if (!settings.qos) return settings;
    if (settings.qos->trust == Trust::Pcp)
        settings.priority = tagPriorityOf(view, end);
    else if (settings.dscp)
        settings.priority = settings.qos->priorityOf(*settings.dscp);
    return settings;
}

} // namespace rdmascope
