#include "agents/measure/frequency.h"

#include <fmt/format.h>
#include <sched.h>

#include <fstream>

namespace rdmascope {

void FrequencyWatch::visited(Seconds sinceStart) {
    constexpr Seconds severalTicks{0.05};
    if (m_sampled || !m_spins || sinceStart < severalTicks) return;
    m_sampled = true;
    m_early = now();
}

std::optional<double> FrequencyWatch::now() const {
    if (!m_sampled) return std::nullopt;
    double kilohertz = 0;
    std::ifstream(m_cpus / fmt::format("cpu{}/cpufreq/scaling_cur_freq", sched_getcpu())) >> kilohertz;
    return kilohertz > 0 ? std::optional(kilohertz / 1000) : std::nullopt;
}

} // namespace rdmascope
