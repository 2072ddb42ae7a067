// Choosing ports, GIDs and interfaces so that a step's ends can talk. Pure; refusals are thrown as Error.
#pragma once

#include "core/transport/candidates.h"

#include <map>

namespace rdmascope {

// It serves the steps of one variant, and finds each node's candidates only once.
class PathChooser {
public:
    void chooseRdmaPath(Step& step, const NodeViews& nodes);
    void chooseIpPath(Step& step, const NodeViews& nodes);

private:
    enum class Kind { Rdma, Ip, Loopback };

    void matchEnds(Step& step, const NodeViews& nodes, Kind kind);
    const Candidates& candidatesOf(const Inventory& node, const Settings& settings, Kind kind);

    std::map<std::pair<const Inventory*, Kind>, Candidates> m_candidates;
};

} // namespace rdmascope
