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
    Session& m_session;
    Seconds m_estimate;
    Seconds m_start;
    std::size_t m_planned; // later series are retests
    double m_total;
    double m_sum = 0;
    std::map<SeriesId, double> m_done;
};

} // namespace rdmascope
