// What the counters of one end say about where a series' bytes went. They also count warm-up, control
// messages and other jobs, so only a share of the series' own size is evidence.
#pragma once

#include "core/analysis/seriesview.h"

namespace rdmascope {

template <class Nic>
struct Flow {
    Nic nic;
    double share = 0; // of the bytes that the series must have moved; may be far above 1
};

// Those that took a real share, the busiest first.
struct Traffic {
    std::vector<Flow<PortId>> ports;
    std::vector<Flow<std::string>> interfaces; // each without what its VLANs took
};

Traffic trafficOf(const SeriesView& view, const EndView& end);

} // namespace rdmascope
