#include "core/model/outlier.h"

namespace rdmascope {

bool isStall(Nanoseconds latency, Nanoseconds usual) {
    using namespace std::chrono_literals;
    return (latency >= 10 * usual && latency >= 100us) || (latency >= 4 * usual && latency - usual >= 10ms);
}

void Activity::add(const Activity& later) {
    if (!later.process.empty() && (process.empty() || later.waited > waited)) process = later.process;
    elapsed = later.at - (at - elapsed);
    at = later.at;
    waited += later.waited;
    stolen += later.stolen;
    throttled += later.throttled;
    interrupts += later.interrupts;
    pageFaults += later.pageFaults;
    retransmissions += later.retransmissions;
    duplicates += later.duplicates;
    tcpSegments += later.tcpSegments;
    pauses += later.pauses;
}

} // namespace rdmascope
