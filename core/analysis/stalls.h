// A series' stalls, sorted into kinds by their place and length.
#pragma once

#include "core/analysis/outliers.h"

namespace rdmascope {

struct Stalls {
    DelayPlace place;
    std::vector<const Outlier*> outliers; // in the order of time
    Seconds typical{};                    // the median delay
    Seconds total{};
    std::optional<Seconds> period; // if they are regular
    bool mayBeMore = false;        // than a visit keeps
    // On the held-up end's CPU, during most of them.
    bool waitedForCpu = false;
    std::string process;
    int cpu = 0;
};

// The kind that cost most time comes first.
std::vector<Stalls> stallsOf(const Series& series);

// Of ascending times, some of which may be missing. Nothing unless most lie whole periods apart.
std::optional<Seconds> periodOf(const std::vector<Seconds>& times);

} // namespace rdmascope
