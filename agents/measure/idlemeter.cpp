#include "agents/measure/idlemeter.h"

#include <utility>

namespace rdmascope {
namespace {

constexpr Seconds worthASystemCall{20e-6};

Nanoseconds threadCpuTime() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return Seconds(time.tv_sec) + Nanoseconds(time.tv_nsec);
}

} // namespace

void IdleMeter::startBatch() {
    startTrip();
    if (m_waiting != Waiting::Blocks) return;
    m_cpuTime = threadCpuTime();
    m_lastLook = m_clock.now();
}

// This includes what the trips since the last look lost, which were all shorter.
std::optional<Tick> IdleMeter::timeOffCpu(Tick took) {
    if (m_clock.time(took) < worthASystemCall) return std::nullopt;
    const auto earlier = std::exchange(m_cpuTime, threadCpuTime());
    const Tick since = std::exchange(m_lastLook, m_clock.now());
    const Tick passed = m_lastLook - since;
    return std::min(passed - std::min(m_clock.ticks(m_cpuTime - earlier), passed), took);
}

} // namespace rdmascope
