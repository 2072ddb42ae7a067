// The timed loop.
#pragma once

#include "agents/measure/clock.h"
#include "agents/measure/exchange.h"
#include "agents/measure/idlemeter.h"
#include "agents/measure/slowesttrips.h"
#include "core/model/catalogue.h"

#include <utility>
#include <vector>

namespace rdmascope {

inline constexpr std::uint64_t mostTripsInBatch = 1U << 16U; // warm-up included

class Stopwatch {
public:
    Stopwatch(const Clock& clock, Definition definition, IdleMeter& idle)
        : m_clock(clock),
          m_idle(idle),
          m_divisor(definition == Definition::HalfRoundTrip ? 2 : 1),
          m_samples(mostTripsInBatch) {}

    // Times trips back to back, one clock reading for each. A trip that returns false was lost, and is
    // made again. The clock is read before the post: read after it, a post that is interrupted on its way
    // out would shorten the next sample below what the wire allows.
    template <class Trip>
    std::span<std::uint64_t> time(const BatchRequest& request, Trip trip) {
        const Clock clock = m_clock; // in registers, whatever the trip writes to
        Tick* sample = m_samples.data();
        const Tick* const firstTimed = sample + request.warmUp;
        const Tick* const end = firstTimed + request.count;
        Tick threshold = m_slowest.threshold();
        m_idle.startBatch();
        for (Tick before = clock.now(); sample != end;) {
            const bool returned = trip();
            Tick now = clock.now();
            *sample = now - before;
            ++m_trips;
            if (*sample > threshold && returned && sample >= firstTimed) [[unlikely]] {
                m_slowest.add({m_trips, before, *sample, *sample, m_idle.heldUp(*sample)});
                threshold = m_slowest.threshold();
                now = clock.now(); // keeping it is no part of the next trip
            }
            m_idle.startTrip();
            sample += returned;
            before = now;
        }
        return picoseconds(request);
    }

    // Times each operation alone, with something untimed before it.
    template <class Prepare, class Operate>
    std::span<std::uint64_t> timeEach(const BatchRequest& request, Prepare prepare, Operate operate) {
        for (std::uint64_t index = 0; index < request.warmUp + request.count; ++index) {
            prepare();
            const Tick before = m_clock.now();
            operate();
            m_samples[index] = m_clock.now() - before;
        }
        return picoseconds(request);
    }

    // Sends probes when they are due, whether or not answers have come, and times each from then.
    //   link.trySend()        whether a whole probe has now left
    //   link.tryReceive()     how many are settled: one that was answered, and those lost before it
    //   link.givesUp(awaits)  after an empty poll: whether those that await their answers are lost
    template <class Link>
    Batch timeProbes(const Schedule& schedule, Link&& link);

    SlowestTrips& slowest() { return m_slowest; }
    const IdleMeter& idleMeter() const { return m_idle; }
    Nanoseconds latencyOf(Tick took) const { return m_clock.time(took) / m_divisor; }

private:
    std::span<std::uint64_t> picoseconds(const BatchRequest& request) {
        const auto timed = std::span(m_samples).subspan(request.warmUp, request.count);
        const double scale = m_clock.time(1).count() * 1000 / m_divisor;
        for (auto& sample : timed) sample = static_cast<std::uint64_t>(static_cast<double>(sample) * scale);
        return timed;
    }

    Clock m_clock;
    IdleMeter& m_idle;
    double m_divisor;
    std::vector<Tick> m_samples;
    SlowestTrips m_slowest;
    TripNumber m_trips = 0;
    Tick m_nextDue = 0; // of the next batch's first probe
};

// The batch lasts until the first answer after its planned end, so that it holds all of a stall that began in
// it. Past saturation it leaves out the probes that it could not send in twice its time.
template <class Link>
Batch Stopwatch::timeProbes(const Schedule& schedule, Link&& link) {
    const double interval = schedule.interval / m_clock.time(1);
    m_idle.startBatch();
    const Tick start = std::max(m_clock.now(), m_nextDue);
    const auto dueAt = [&](std::uint64_t probe) {
        return start + static_cast<Tick>(static_cast<double>(probe) * interval);
    };
    std::uint64_t wanted = std::min(schedule.most, mostTripsInBatch), sent = 0, settled = 0, answered = 0;
    std::optional<Tick> lastSending;
    Tick lastAnswer = start, quickest = UINT64_MAX;
    bool isSending = false;
    while (settled < wanted) {
        if (sent < wanted && (isSending || m_clock.now() >= dueAt(sent))) {
            isSending = !link.trySend();
            sent += !isSending;
        }
        const std::uint32_t count = sent > settled || isSending ? link.tryReceive() : 0;
        if (count == 0) {
            m_idle.polled();
            const bool awaits = sent > settled || isSending;
            if (!awaits && m_clock.now() < dueAt(sent)) m_idle.startTrip();
            if (link.givesUp(awaits)) m_trips += static_cast<TripNumber>(sent - std::exchange(settled, sent));
            continue;
        }
        const Tick now = m_clock.now();
        settled += count;
        m_trips += count;
        const Tick due = dueAt(settled - 1), took = now - due, silence = now - std::max(due, lastAnswer);
        const bool wasOnlyQueued = silence < took / 2; // behind the probe that shows the stall
        if (silence > m_slowest.threshold() && !wasOnlyQueued)
            m_slowest.add({m_trips, due, took, silence, m_idle.heldUp(silence)});
        m_idle.startTrip();
        m_samples[answered++] = took;
        quickest = std::min(quickest, took);
        lastAnswer = now;
        if (!lastSending && now >= dueAt(schedule.count - 1)) {
            const auto dueByNow = static_cast<std::uint64_t>(static_cast<double>(now - start) / interval) + 1;
            wanted = std::min(wanted, std::max({dueByNow, schedule.count, sent + isSending}));
            lastSending = now + (dueAt(schedule.count) - start);
        }
        if (lastSending && now > *lastSending && schedule.count < schedule.most)
            wanted = std::min(wanted, sent + isSending);
    }
    m_nextDue = dueAt(sent);
    const Tick lastLeft = answered == 0 ? dueAt(sent - 1) : std::max(lastAnswer - quickest, dueAt(sent - 1));
    return {.samples = picoseconds({.count = answered}),
            .elapsed = m_clock.time(lastLeft - start) + schedule.interval,
            .lost = sent - answered};
}

} // namespace rdmascope
