// A pass mark, as --require takes it.
#pragma once

#include "core/model/catalogue.h"
#include "core/model/values.h"

namespace rdmascope {

struct LatencyLimit {
    Statistic statistic = Statistic::Median;
    Nanoseconds most{};
};
struct LinkShare {
    double least = 0; // of the path's ceiling, from 0 to 1
};
struct NoLoss {};

struct PassMark {
    std::variant<LatencyLimit, Rate, LinkShare, NoLoss> limit;
    const TestSpec* test = nullptr; // null for every test that has the figure
    std::optional<Bytes> size;

    bool appliesTo(std::string_view testName, bool isLatency) const;
    std::string describeTests() const; // "tcp.lat", "latency test"
};

// "median<2us", "bw>190Gb/s", "bw>90%" or "lost=0", with "TEST:" before it and "@SIZE" after it if wanted.
Result<PassMark> parsePassMark(std::string_view text);

} // namespace rdmascope
