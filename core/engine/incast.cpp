// An incast, in passes. In each, all senders start together and send for the same time. Every sender's bytes
// are divided by one span, from the first start to the last end, so their sum cannot be more than the
// target's link carried.
#include "core/engine/measuring.h"
#include "core/engine/seriesrunner.h"

#include <algorithm>

namespace rdmascope {
namespace {

struct Sender {
    Sender(Session& session, SeriesId index) : series(index), runner(session, index, processes) {}

    SeriesId series;
    std::optional<ProcessGroup> processes;
    SeriesRunner runner;
    std::optional<Visit> visit; // of the present pass
    LeaderStart start;          // of that visit
};

class Incast {
public:
    Incast(Session& session, const std::vector<SeriesId>& series, Round round)
        : m_session(session), m_round(round) {
        for (const auto index : series)
            if (session.pending.contains(index)) m_senders.emplace_back(session, index);
    }

    Task<> measure() {
        if (m_senders.empty()) co_return;
        const auto step = m_session.series(m_senders.front().series).step;
        const Seconds time = step.budget / m_round.count / step.sizes.size();
        for (const auto size : step.sizes) co_await measureSize(size, time);
        for (const auto& sender : m_senders) sender.runner.endRound(m_round);
        for (auto& sender : m_senders)
            if (sender.processes) co_await sender.processes->close();
    }

private:
    Task<> measureSize(Bytes size, Seconds time) {
        constexpr Seconds usualPass{1}, longestWarmUp{0.25};
        constexpr int mostRepeats = 3;
        const auto length = std::clamp(time / 8, std::min(time / 2, usualPass), longestVisit);
        co_await sendTogether(size, std::min(length / 10, longestWarmUp));
        dropFailedSenders();
        for (int repeats = 0; needsPass(size, time - length / 2);) {
            co_await sendTogether(size, length);
            const bool together = startedWithin(length / 2);
            repeats = together ? 0 : repeats + 1;
            if (together || repeats > mostRepeats) recordPass(size);
            dropFailedSenders();
        }
    }

    bool needsPass(Bytes size, Seconds time) const {
        return std::ranges::any_of(m_senders, [&](const Sender& sender) {
            const auto& series = m_session.series(sender.series);
            const auto* point = series.pointAt(size);
            return !point || timeMeasured(*point, m_round) < time ||
                   samplesMissing(series.step, *point, m_round) > 0;
        });
    }

    Task<> sendTogether(Bytes size, Seconds length) {
        const RoundSpec roundSpec{
            .round = m_round.number, .firstPass = m_passes++, .budget = length, .incast = true};
        std::vector<Task<>> connecting, sending;
        for (auto& sender : m_senders) {
            auto step = m_session.series(sender.series).step;
            step.sizes = {size};
            sender.visit.reset();
            connecting.push_back(sender.runner.connect(std::move(step), roundSpec));
        }
        for (const auto& task : connecting) co_await task;
        for (auto& sender : m_senders) {
            const auto visited = [this, &sender](Visit visit) {
                sender.visit = std::move(visit);
                sender.start = sender.processes->leaderStart();
                m_roundTrip = std::min<Seconds>(m_roundTrip, sender.start.heard - sender.start.ordered);
            };
            sending.push_back(sender.runner.measure(visited));
        }
        for (const auto& task : sending) co_await task;
    }

    Deadline first(Deadline LeaderStart::*moment) const {
        auto earliest = m_session.context.loop.now();
        for (const auto& sender : m_senders)
            if (sender.visit) earliest = std::min(earliest, sender.start.*moment);
        return earliest;
    }

    // Senders that started far apart, as after a stall of our own connection, were no incast.
    bool startedWithin(Seconds time) const {
        const auto ordered = first(&LeaderStart::ordered);
        return std::ranges::all_of(m_senders, [&](const Sender& sender) {
            return !sender.visit || sender.start.heard - ordered < time + m_roundTrip;
        });
    }

    void recordPass(Bytes size) {
        const auto start = first(&LeaderStart::heard);
        Seconds span{};
        for (const auto& sender : m_senders)
            if (sender.visit) span = std::max(span, sender.start.heard - start + sender.visit->elapsed);
        if (span == Seconds(0)) return;
        for (const auto& sender : m_senders) {
            // One that failed in this pass sent nothing that is known to have arrived, but shares its time.
            const auto& series = m_session.series(sender.series);
            if (!sender.visit && (series.step.isLatency() || !series.pointAt(size))) continue;
            auto visit = sender.visit.value_or(Visit{.bytes = size, .round = m_round.number});
            visit.at = m_session.recorder.now();
            visit.elapsed = span;
            visit.osuTime = {};
            sender.runner.record(std::move(visit));
        }
    }

    // The others go on without a sender that never took part. Without one that did, their shares would be
    // those of another incast.
    void dropFailedSenders() {
        std::optional<Failure> failure;
        for (const auto& sender : m_senders)
            if (const auto& series = m_session.series(sender.series);
                sender.runner.failed() && !series.points.empty())
                failure = series.failure;
        m_senders.remove_if([](const Sender& sender) { return sender.runner.failed(); });
        if (!failure) return;
        for (const auto& sender : m_senders) m_session.end(sender.series, failure);
        m_senders.clear();
    }

    Session& m_session;
    Round m_round;
    std::list<Sender> m_senders;
    int m_passes = 0;
    Seconds m_roundTrip = Seconds::max(); // the shortest, between us and a sender
};

} // namespace

Task<> measureIncast(Session& session, std::vector<SeriesId> series, Round round) {
    Incast incast(session, series, round);
    co_await incast.measure();
}

} // namespace rdmascope
