// Where a slow sample was held up, when, and what else happened then.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

enum class Where { Host, Network, Unknown };

constexpr auto namesOf(Where) {
    return std::array{"host", "network", "unknown"};
}

struct DelayPlace {
    Where where = Where::Unknown;
    std::size_t end = 0; // of a host

    auto operator<=>(const DelayPlace&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

// How much longer than usual its whole trip took. A half round trip shows only half of that.
Seconds delayOf(const Series& series, const Outlier& outlier);
bool isStall(const Series& series, const Outlier& outlier);

// The other end's CPU has no part in a read or an atomic.
bool needsLastEnd(const Series& series);

// An end that did not poll for half of the delay was held up. If both kept polling, it was the network, or a
// NIC. A delay within the usual spread has no place.
DelayPlace placeOf(const Series& series, const Outlier& outlier);

// Of that end, over the spans that overlap the trip. Nothing if none does.
std::optional<Activity> activityDuring(const Series& series, const Outlier& outlier, std::size_t end);
Activity totalActivity(const Series& series, std::size_t end);

// Since 1970, by the first end's clock, of a time in the run. Nothing for a run of format 1.
std::optional<Seconds> clockTimeOf(const Series& series, Seconds at);

} // namespace rdmascope
