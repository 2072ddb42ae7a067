// A series' slowest samples, and what else happened on its nodes meanwhile.
#pragma once

#include "core/base/units.h"

#include <optional>
#include <string>

namespace rdmascope {

struct Outlier {
    Seconds at{}; // when its message was sent or due, from the start of the run
    Bytes bytes;
    Nanoseconds latency{}; // as the step's definition says
    // For how long the first and the last end did not poll while it was on its way. Nothing where that is not
    // known.
    std::optional<Nanoseconds> firstHeldUp;
    std::optional<Nanoseconds> lastHeldUp;
    // Inside a blocking call, those are only the times off the CPU. An end that was interrupted does not
    // show.
    bool inBlockingCall = false;
};

// What happened on the CPU and the port of one end, in a span of time.
struct Activity {
    std::size_t end = 0;
    Seconds at{}; // when the span ended, from the start of the run
    Seconds elapsed{};
    int cpu = 0;
    Seconds waited{};    // for the CPU, by the measuring thread
    std::string process; // that had the CPU then; empty where none was seen, or it was one of ours
    Seconds stolen{};    // by the hypervisor
    Seconds throttled{}; // by the cgroup's quota
    std::uint64_t interrupts = 0;
    std::uint64_t pageFaults = 0;
    std::uint64_t retransmissions = 0; // of our own TCP sockets, or by the RDMA port's counters
    std::uint64_t duplicates = 0;      // those of TCP whose first copy had arrived after all
    std::uint64_t tcpSegments = 0;
    std::uint64_t pauses = 0; // of flow control

    void add(const Activity& later);
};

// Ten times the usual and 100 µs long; or, on a long wire, four times the usual and 10 ms more.
bool isStall(Nanoseconds latency, Nanoseconds usual);

inline constexpr std::size_t mostOutliersOfAVisit = 16;
// Beyond these, a series keeps its slowest outliers, and joins neighbouring spans of activity.
inline constexpr std::size_t mostOutliers = 2000;
inline constexpr std::size_t mostActivitySpans = 2000;

} // namespace rdmascope
