// The table of tests.
#pragma once

#include "core/base/names.h"

#include <span>

namespace rdmascope {

enum class Family { Verbs, Tcp, Mpi };
enum class Operation {
    Send,
    Write,
    Read,
    Atomic,
    Barrier,
    Broadcast,
    Allreduce,
    Alltoall
}; // put is Write, get Read
enum class Metric { Latency, Bandwidth, TwoWayBandwidth };

// What a figure covers. Figures of different definitions are not comparable as they stand.
enum class Definition { HalfRoundTrip, WholeOperation, UntilLastRank, OneWay, BothWays };

constexpr auto namesOf(Family) {
    return std::array{"verbs", "tcp", "mpi"};
}
constexpr auto namesOf(Definition) {
    return std::array{"half round trip", "whole operation", "until the last rank", "one way",
                      "sum of both ways"};
}

struct TestSpec {
    std::string_view name;
    Family family;
    Operation operation;
    Metric metric;
    std::string_view title;
    std::string_view peer; // the perftest, qperf or OSU program that measures the same

    bool isCollective() const { return operation >= Operation::Barrier; }
    bool isOneSided() const { return operation == Operation::Write || operation == Operation::Read; }
};

std::span<const TestSpec> testCatalogue();
const TestSpec* findTest(std::string_view name);

} // namespace rdmascope
