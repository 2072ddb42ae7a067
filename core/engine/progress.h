// Turns each series' share into the run's, with the time left.
#pragma once

#include "core/engine/session.h"

namespace rdmascope {

class ProgressMeter {
public:
    // For the series that are pending now.
    ProgressMeter(Session& session, Seconds estimate);

    void operator()(SeriesId index, double done, int pass);

private:
    struct Outlook {
        double fraction = 0;
        std::optional<Seconds> left; // nothing while it cannot be told
    };

    Seconds timeLeft(Seconds expected, double fraction) const;
    Outlook outlookByCount() const;
    Outlook outlookByPace() const;

    Session& m_session;
    Seconds m_estimate;
    Seconds m_start;
    std::size_t m_planned; // later series are retests
    double m_total;
    std::set<SeriesId> m_ownSeries; // without those that were complete before a resume
    double m_fraction = 0;          // it never goes back
    double m_sum = 0;
    std::map<SeriesId, double> m_done;
};

} // namespace rdmascope
