// What decides whether an end's RoCE traffic is lossless.
#pragma once

#include "core/analysis/seriesview.h"

namespace rdmascope {

struct RoceSettings {
    std::optional<Qos> qos;      // nothing where it cannot be read; on a bond, its first member's
    std::optional<int> dscp;     // of the traffic; nothing where a library chooses it and does not say
    std::optional<int> priority; // that the traffic gets
    int interfaceMtu = 0;        // 0 where it is not known
};

// Nothing for an end that does not use RoCE.
std::optional<RoceSettings> roceSettingsOf(const SeriesView& view, const EndView& end);

} // namespace rdmascope
