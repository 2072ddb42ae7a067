#include "agents/measure/clock.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <string>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace rdmascope {
namespace {

bool counterIsInvariant() {
#if defined(__x86_64__)
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (__get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) == 0 || (edx & (1U << 8U)) == 0) return false;
    // The kernel withdraws a counter that it has seen drift.
    std::ifstream sources("/sys/devices/system/clocksource/clocksource0/available_clocksource");
    for (std::string source; sources >> source;)
        if (source == "tsc") return true;
    return false;
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

} // namespace

Clock::Clock() : m_counter(counterIsInvariant()) {
    if (!m_counter) return;
    // The kernel's time, and the counter halfway through the quickest of several readings of it.
    const auto readBoth = [] {
        std::pair<Tick, Tick> best;
        auto quickest = std::numeric_limits<Tick>::max();
        for (int i = 0; i < 16; ++i) {
            const auto before = readCounter(), kernel = readKernel(), took = readCounter() - before;
            if (took < quickest) {
                quickest = took;
                best = {kernel, before + took / 2};
            }
        }
        return best;
    };
    const auto first = readBoth();
    const timespec span{0, 500'000}; // each reading is good to some 20 ns, so the rate to 0.01%
    nanosleep(&span, nullptr);
    const auto last = readBoth();
    m_tick = Nanoseconds(static_cast<double>(last.first - first.first) /
                         static_cast<double>(last.second - first.second));
}

Nanoseconds Clock::readCost() const {
    constexpr int reads = 64;
    auto least = Nanoseconds::max();
    for (int attempt = 0; attempt < 16; ++attempt) {
        const auto start = now();
        for (int i = 1; i < reads; ++i) now();
        least = std::min(least, since(start) / reads);
    }
    return least;
}

} // namespace rdmascope
