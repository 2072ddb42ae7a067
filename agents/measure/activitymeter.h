// What else happens on a measuring thread's CPU and port. It needs no privilege.
#pragma once

#include "core/model/outlier.h"
#include "core/wire/workload.h"

#include <map>

namespace rdmascope {

class ActivityMeter {
public:
    // For the calling thread. Any thread may then read it.
    explicit ActivityMeter(WorkloadEnd end);

    Activity read(); // since the last call; without its times

private:
    Activity totals() const;
    std::string busiestOn(int cpu, Seconds waited);

    WorkloadEnd m_end;
    std::string m_thread; // its folder in /proc
    Activity m_last;
    std::map<std::string, Seconds> m_cpuTimes; // of every thread, when we last looked
};

} // namespace rdmascope
