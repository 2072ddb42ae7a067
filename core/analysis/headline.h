// A series' leading figure, and what it is held against. wording.h puts it into words.
#pragma once

#include "core/analysis/figures.h"
#include "core/analysis/path.h"

#include <variant>

namespace rdmascope {

// A latency or a rate, as it may be shown.
template <class Value>
struct Measurement {
    Value value;
    std::optional<std::uint64_t> fewSamples; // their number, where they are too few
};

struct LatencyHeadline {
    Measurement<Nanoseconds> typical;
    bool isMean = false; // where there is no median
    std::optional<Nanoseconds> p99;
    std::optional<Nanoseconds> slowestRank;
    std::optional<Nanoseconds> osu;
    std::optional<Measurement<Nanoseconds>> idle; // of a series under load
    std::optional<Saturation> saturation;
};

struct IncastTotal {
    Rate rate;
    std::size_t senders = 0;
    std::string target;
};

struct BandwidthHeadline {
    Measurement<Rate> rate;
    std::optional<IncastTotal> incast;
    std::optional<Ceiling> ceiling; // unless it is an incast
    std::optional<Rate> osu;
};

struct Headline {
    std::variant<LatencyHeadline, BandwidthHeadline> figures;
    std::optional<Bytes> size; // nothing for a barrier, or where another tool does not say
    std::string osuProgram;
};

// Nothing where the series has no figure. Without its run, it is held against no link and no other series.
std::optional<Headline> headlineOf(const Series& series);
std::optional<Headline> headlineOf(const Run& run, const Series& series);

} // namespace rdmascope
