#include "core/transport/pathchooser.h"

#include <algorithm>

namespace rdmascope {
namespace {

bool liesOnActiveRdmaPort(const Candidate& candidate) {
    for (const auto& device : candidate.node->devices)
        for (const auto& port : device.ports)
            if (port.active() && port.netdev == candidate.interface->name) return true;
    return false;
}

// TCP takes the wire that RDMA would, so that the two compare.
CandidatePair bestIpMatch(const std::vector<CandidatePair>& matches) {
    for (const auto& [from, to] : matches)
        if (from->subnet == to->subnet && !isLinkLocal(from->address) && liesOnActiveRdmaPort(*from) &&
            liesOnActiveRdmaPort(*to))
            return {from, to};
    return matches.front();
}

// Where only one end of an InfiniBand pair was given a GID, the other needs one too.
void giveEveryEndAGid(Step& step, const NodeViews& nodes) {
    if (std::ranges::none_of(step.ends, [](const End& end) { return end.gid.has_value(); })) return;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        auto& end = step.ends[i];
        const auto& gids = nodes[i]->port(end.portId())->gids;
        if (!end.gid && !gids.empty()) end.gid = gids.front();
    }
}

} // namespace

void PathChooser::chooseRdmaPath(Step& step, const NodeViews& nodes) {
    matchEnds(step, nodes, Kind::Rdma);
    giveEveryEndAGid(step, nodes);
}

void PathChooser::chooseIpPath(Step& step, const NodeViews& nodes) {
    const auto hasChosenPath = [&](const End& end) { return choosesPath(step.settingsOf(end)); };
    const bool loopback =
        sameHost(*nodes.front(), *nodes.back()) && std::ranges::none_of(step.ends, hasChosenPath);
    matchEnds(step, nodes, loopback ? Kind::Loopback : Kind::Ip);
}

// The second end is matched with the first, and any others with what the first then has. Ends that cannot
// talk keep their first candidates, so that the refusal can show them.
void PathChooser::matchEnds(Step& step, const NodeViews& nodes, Kind kind) {
    const bool rdma = kind == Kind::Rdma;
    const auto firstSettings = step.settingsOf(step.ends.front());
    Candidates first = candidatesOf(*nodes.front(), firstSettings, kind);
    for (std::size_t i = 1; i < nodes.size(); ++i) {
        const auto settings = step.settingsOf(step.ends[i]);
        const auto& other = candidatesOf(*nodes[i], settings, kind);
        const auto matches = matchCandidates(first, other);
        CandidatePair match(&first.front(), &other.front());
        if (!matches.empty()) match = !rdma && i == 1 ? bestIpMatch(matches) : matches.front();

        const auto [from, to] = match;
        if (i == 1) takeCandidate(step.ends.front(), *from, *to, firstSettings, rdma);
        takeCandidate(step.ends[i], *to, *from, settings, rdma);
        if (matches.empty()) throw Error(mismatchOf(*from, *to));
        first = Candidates{*from};
    }
}

const Candidates& PathChooser::candidatesOf(const Inventory& node, const Settings& settings, Kind kind) {
    auto& candidates = m_candidates[{&node, kind}];
    if (!candidates.empty()) return candidates;
    if (kind == Kind::Rdma)
        candidates = rdmaCandidates(node, settings);
    else
        candidates = ipCandidates(node, settings, kind == Kind::Loopback);
    return candidates;
}

} // namespace rdmascope
