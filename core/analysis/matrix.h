// Many pairs at a glance: one figure for each, and which of them stand out.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

struct MatrixCell {
    std::size_t from = 0; // into the matrix's nodes
    std::size_t to = 0;
    std::size_t series = 0;
    std::optional<std::size_t> retest;
    // Median nanoseconds at the smallest size, or bytes a second at the largest; the retest's where there is
    // one.
    std::optional<double> value;
    bool slow = false; // beyond the marks, allowing for the spread of healthy pairs
};

struct Matrix {
    std::string test;
    VariantLabel variant;
    bool isLatency = true;
    std::vector<std::string> nodes;
    std::vector<MatrixCell> cells; // a latency is measured in one direction only
};

// One for each test and variant that has more than two pairs.
std::vector<Matrix> matricesOf(const Run& run);

} // namespace rdmascope
