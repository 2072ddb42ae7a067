// Joins the leader's slow trips with the follower's gaps, which are reported at other times. Pure.
#pragma once

#include "core/wire/message.h"

#include <deque>

namespace rdmascope {

// For one connection.
class TripMatcher {
public:
    void add(const std::vector<SlowTrip>& trips);
    void add(const ActivityReport& ofFollower);

    // Those whose trips the follower has reported on; at the end of the connection, all.
    std::vector<Outlier> takeReady(bool atEnd);

private:
    bool isCovered(TripNumber trip) const;
    std::optional<Nanoseconds> gapDuring(const SlowTrip& slow) const;

    bool m_followerTells = true; // until it has reported without its trips
    std::deque<SlowTrip> m_waiting;
    std::deque<ActivityReport> m_reports;
};

} // namespace rdmascope
