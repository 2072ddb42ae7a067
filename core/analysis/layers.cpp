#include "core/analysis/layers.h"

#include "core/analysis/figures.h"
#include "core/analysis/path.h"

namespace rdmascope {
namespace {

const Point* leadingPointOf(const Run& run, TransportId transport, Protocol protocol) {
    const auto* test = findTest(transport, Operation::Send, Metric::Latency);
    for (const auto& series : run.series)
        if (series.step.spec() == test && series.step.purpose == Purpose::Measure &&
            observedPath(run, series).protocol == protocol)
            return leadingPoint(series);
    return nullptr;
}

} // namespace

std::optional<LayerLatencies> layersOf(const Run& run) {
    const auto* verbs = leadingPointOf(run, TransportId::Verbs, Protocol::Rdma);
    const auto* overRdma = leadingPointOf(run, TransportId::Mpi, Protocol::Rdma);
    const auto* overTcp = leadingPointOf(run, TransportId::Mpi, Protocol::Tcp);
    if (!verbs || !overRdma || !overTcp || verbs->bytes != overRdma->bytes || verbs->bytes != overTcp->bytes)
        return std::nullopt;
    return LayerLatencies{verbs->bytes, *typicalLatency(*verbs), *typicalLatency(*overRdma),
                          *typicalLatency(*overTcp)};
}

} // namespace rdmascope
