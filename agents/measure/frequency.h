// The frequency of the CPU that this thread spins on. Linux forgets it 20 ms after a CPU goes idle and gives
// the policy's minimum instead, so no other process can read it before or after a measurement.
#pragma once

#include "core/base/units.h"

#include <filesystem>

namespace rdmascope {

class FrequencyWatch {
public:
    explicit FrequencyWatch(bool spins, std::filesystem::path cpus = "/sys/devices/system/cpu")
        : m_spins(spins), m_cpus(std::move(cpus)) {}

    // Call it right after each visit, with the time since the first began.
    void visited(Seconds sinceStart);

    // In MHz. Nothing for a thread that sleeps, or that has not yet run for long enough to be sampled.
    std::optional<double> early() const { return m_early; }
    std::optional<double> now() const;

private:
    bool m_spins;
    std::filesystem::path m_cpus;
    bool m_sampled = false;
    std::optional<double> m_early;
};

} // namespace rdmascope
