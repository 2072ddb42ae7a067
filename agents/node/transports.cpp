// Each header below declares measureEnd() for its parameters. Parameters without one do not compile.
#include "agents/node/transports.h"

#include "agents/tcp/tcp.h"
#include "agents/verbs/verbs.h"

namespace rdmascope {
namespace {

void measureEnd(const MpiParameters&, const Measure&, Channel&) {
    throw Error(FailureKind::System, "An MPI test is measured by rdmascope-mpi-agent.");
}

} // namespace

void measure(const Measure& task, Channel& channel) {
    std::visit([&](const auto& parameters) { measureEnd(parameters, task, channel); },
               task.workload.parameters);
}

} // namespace rdmascope
