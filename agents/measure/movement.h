// Whether bytes still move while no message completes, which tells a slow path from a hung one.
#pragma once

#include "core/base/units.h"

#include <string_view>

namespace rdmascope {

// It looks at this process's TCP sockets, and at the counters of the RDMA ports. That takes a millisecond, so
// it is only for a wait that is already long.
class Movement {
public:
    // With no device, every RDMA device counts. The text must outlive this object.
    explicit Movement(std::string_view device = {}) : m_device(device) {}

    // The most that can be on its way. A port that has carried far more without one message completing is
    // busy with retransmissions, or with another job.
    void expect(Bytes inFlight) { m_inFlight = inFlight; }
    void forget() { m_last.reset(); }

    // Whether bytes have moved since it last said so. The first call after forget() only takes the counts.
    bool seen();

private:
    struct Counts {
        std::chrono::steady_clock::time_point at;
        double socketBytes = 0;
        double portBytes = 0;
    };

    std::string_view m_device;
    Bytes m_inFlight;
    std::optional<Counts> m_last;
    double m_portBytesAtFirst = 0;
};

} // namespace rdmascope
