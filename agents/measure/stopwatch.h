// The timed loop.
#pragma once

#include "agents/measure/clock.h"
#include "agents/measure/exchange.h"
#include "core/model/catalogue.h"

#include <vector>

namespace rdmascope {

inline constexpr std::uint64_t mostTripsInBatch = 1U << 16U; // warm-up included

class Stopwatch {
public:
    Stopwatch(const Clock& clock, Definition definition)
        : m_clock(clock),
          m_divisor(definition == Definition::HalfRoundTrip ? 2 : 1),
          m_samples(mostTripsInBatch) {}

    // Times trips back to back, one clock reading for each. A trip that returns false was lost, and is
    // made again. The clock is read before the post: read after it, a post that is interrupted on its way
    // out would shorten the next sample below what the wire allows.
    template <class Trip>
    std::span<std::uint64_t> time(const BatchRequest& request, Trip trip) {
        const Clock clock = m_clock; // in registers, whatever the trip writes to
        Tick* sample = m_samples.data();
        Tick* const end = sample + request.warmUp + request.count;
        for (Tick before = clock.now(); sample != end;) {
            const bool returned = trip();
            const Tick now = clock.now();
            *sample = now - before;
            sample += returned;
            before = now;
        }
        return picoseconds(request);
    }

    // Times each operation alone, with something untimed before it.
    template <class Prepare, class Operate>
    std::span<std::uint64_t> timeEach(const BatchRequest& request, Prepare prepare, Operate operate) {
        for (auto& sample : std::span(m_samples).first(request.warmUp + request.count)) {
            prepare();
            const Tick before = m_clock.now();
            operate();
            sample = m_clock.now() - before;
        }
        return picoseconds(request);
    }

private:
    std::span<std::uint64_t> picoseconds(const BatchRequest& request) {
        const auto timed = std::span(m_samples).subspan(request.warmUp, request.count);
        const double scale = m_clock.time(1).count() * 1000 / m_divisor;
        for (auto& sample : timed) sample = static_cast<std::uint64_t>(static_cast<double>(sample) * scale);
        return timed;
    }

    Clock m_clock;
    double m_divisor;
    std::vector<Tick> m_samples;
};

} // namespace rdmascope
