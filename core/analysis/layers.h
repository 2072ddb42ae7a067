// What MPI adds to verbs, and TCP to that, in a run that measured all three.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

struct LayerLatencies {
    Bytes size;
    Nanoseconds verbs;
    Nanoseconds mpiOverRdma;
    Nanoseconds mpiOverTcp;
};

// By the paths that were observed, whatever was asked.
std::optional<LayerLatencies> layersOf(const Run& run);

} // namespace rdmascope
