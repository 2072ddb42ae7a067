// What a sample costs on a transport that does nothing.
#include "agents/measure/stalltimer.h"
#include "agents/measure/stopwatch.h"

#include <benchmark/benchmark.h>

namespace rdmascope {
namespace {

// The batch's conversion to picoseconds, which a real test does between batches, is included.
void timedLoop(benchmark::State& state) {
    constexpr std::int64_t trips = 50'000;
    const Clock clock;
    IdleMeter idle(clock, Waiting::Polls);
    Stopwatch stopwatch(clock, Definition::HalfRoundTrip, idle);
    StallTimer stallTimer(clock, Seconds(5), false);
    while (state.KeepRunningBatch(trips))
        benchmark::DoNotOptimize(stopwatch.time({.count = trips}, [&] {
            benchmark::ClobberMemory();
            stallTimer.progressed();
            return true;
        }));
}

BENCHMARK(timedLoop);

} // namespace
} // namespace rdmascope
