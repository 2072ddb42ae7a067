// How a run stands against its link's ceiling, and against the figures published for its kind of fabric.
// wording.h puts it into words.
#pragma once

#include "core/analysis/headline.h"
#include "core/analysis/matrix.h"

namespace rdmascope {

// Of small messages, as half a round trip, over one or two switches.
struct PublishedLatency {
    std::string_view fabric; // "InfiniBand"
    Nanoseconds least;
    std::optional<Nanoseconds> most; // nothing where the figures have no usual upper end
};

struct LatencySummary {
    Measurement<Nanoseconds> typical;
    std::optional<PublishedLatency> published; // where such figures apply
};

struct LoadSummary {
    Measurement<Nanoseconds> loaded;
    Nanoseconds idle;
};

struct RateWithQps {
    int queuePairs = 0;
    Rate rate;
};

struct BandwidthSummary {
    Measurement<Rate> rate;
    std::optional<Ceiling> ceiling;
    std::optional<RateWithQps> moreQpsSeriesOf; // where one queue pair fell short
};

struct IncastShare {
    std::string sender;
    double share = 0;
};

struct IncastSummary {
    IncastTotal total;
    std::size_t plannedSenders = 0;
    bool hasFewSamples = false;
    IncastShare least;
    IncastShare most;
};

struct UnmeasuredPairs {
    std::string test;
    std::size_t count = 0;
    std::size_t planned = 0;
};

// What the figures can be held against.
enum class PathKind { Unknown, OneMachine, SoftwareRdma, VirtualInterface, Hardware };

struct Summary {
    std::optional<UnmeasuredPairs> unmeasured; // of the test that lacks most
    bool ofMedianPair = false;
    std::optional<LatencySummary> latency;
    std::optional<LoadSummary> load;
    std::optional<BandwidthSummary> bandwidth;
    std::optional<IncastSummary> incast; // in place of the bandwidth
    PathKind path = PathKind::Unknown;
};

// Nothing before anything is measured.
std::optional<Summary> summaryOf(const Run& run, const std::vector<Matrix>& matrices);

} // namespace rdmascope
