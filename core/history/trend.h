// Each figure of a plan's runs against their dates, with the steps in it.
#pragma once

#include "core/store/library.h"

namespace rdmascope {

inline constexpr std::size_t mostRunsInATrend = 1000;

struct TrendRun {
    std::filesystem::path file;
    std::string startedAt; // for another tool's output, when its file was written
    std::string name;
    Status status = Status::Complete;
    std::vector<std::string> differences; // from the run before it, if a step lies between them
};

// One figure in each run. Of a cluster it is the median pair's.
struct TrendLine {
    std::string test;
    VariantLabel variant;
    bool underLoad = false;
    Bytes bytes;
    bool isLatency = true;
    bool leads = false; // it is the smallest size of a latency, or the largest of a bandwidth
    std::vector<std::optional<double>> values; // by run: nanoseconds, or bytes a second
    std::vector<bool> fewSamples;

    std::string heading() const; // "tcp.lat under load · sl=3"
    std::string format(double value, RateUnit unit) const;
};

struct TrendChange {
    std::size_t line = 0;
    std::size_t run = 0; // the first after the step
    double before = 0;
    double after = 0;

    double ratio() const { return after / before; }
};

struct Trend {
    std::vector<TrendRun> runs; // the oldest first
    std::vector<TrendLine> lines;
    std::vector<TrendChange> changes; // the latest first, and of one run's the largest

    // The largest of each test at each step.
    std::vector<TrendChange> mainChanges() const;
    // One line for each test: that of its latest step, else its leading one. Those with steps come first.
    std::vector<std::size_t> mainLines() const;
    // "tcp.lat at 8 B became 2.0 times slower on 2026-03-01 09:30:00, from 1.02 µs to 2.04 µs. …"
    std::string describe(const TrendChange& change, RateUnit unit) const;
    std::string headline(RateUnit unit) const;
};

// One run stands for all of its plan's in the library. It holds two runs in memory at most. Runs of the same
// second keep the order of the files.
Result<Trend> readTrend(const std::vector<std::filesystem::path>& files);

} // namespace rdmascope
