#include "core/engine/sittings.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

constexpr int usualPasses = 8;
constexpr int mostPasses = 1000; // which keeps a soak test's memory and file flat
constexpr Seconds longestVisit{0.25};

Sitting sittingFor(const Step& step, Round round) {
    Sitting sitting{.round = round.number, .budget = step.budget / round.count};
    const auto least = round.brief ? 1 : std::max(usualPasses / round.count, 1);
    const auto filling = sitting.budget / (longestVisit * step.sizes.size());
    sitting.passes = static_cast<int>(std::clamp<double>(filling, least, mostPasses));
    if (const auto iterations = step.settings.integer("iters")) {
        sitting.iterations = (*iterations + round.count - 1 - round.number) / round.count;
        sitting.passes = least;
    }
    sitting.firstPass = round.number * sitting.passes;
    return sitting;
}

// Goes on until it is stopped, in visits short enough to be told apart.
Sitting endlessSitting(Round round) {
    constexpr int passes = 10'000'000;
    return {.round = round.number, .passes = passes, .budget = Seconds(0.05) * passes};
}

bool isOver(const Series& series) {
    return series.status > Status::Running;
}

// A series and the meeting that measures it. A failure ends both.
class Seat {
public:
    Seat(Session& session, std::size_t series, std::optional<Meeting>& meeting)
        : m_session(session), m_series(series), m_meeting(meeting) {}

    bool failed() const { return m_failed; }

    Task<> connect(Step step, Sitting sitting) {
        if (!m_meeting) m_meeting.emplace(m_session.venue, m_session.nodesOfSeries[m_series]);
        co_await guard(m_meeting->connect(std::move(step), sitting));
        if (m_failed) co_return;
        m_session.recorder.record(m_meeting->launchFacts(m_series));
    }

    // `wanted` decides which visits count, and `more` when it has been enough.
    Task<> measure(std::function<bool(const Visit&)> wanted, std::function<bool()> more,
                   bool showsFactsEarly) {
        if (m_failed) co_return;
        const auto start = m_session.recorder.now();
        std::function<bool(Visit)> visited = [&](Visit visit) {
            if (std::exchange(showsFactsEarly, false))
                m_session.recorder.record(Observed{m_series, m_meeting->facts()});
            if (wanted(visit)) {
                visit.at += start;
                m_session.recorder.record(Visited{m_series, std::move(visit)});
            }
            return more();
        };
        co_await guard(m_meeting->measure(visited));
        if (m_failed) co_return;
        co_await m_meeting->readCounters();
        m_session.recorder.record(Observed{m_series, m_meeting->facts()});
    }

    // Measures a whole sitting, and gives the time that it took.
    Task<Seconds> sit(Sitting sitting, Round round, double doneBefore) {
        auto step = m_session.series(m_series).step;
        co_await connect(step, sitting);
        Seconds took{};
        const double share = sitting.iterations ? 1.0 / round.count : sitting.budget / step.budget;
        const auto total = static_cast<double>(sitting.iterations.value_or(0) * step.sizes.size());
        double counted = 0;
        const auto wanted = [&](const Visit& visit) {
            took = visit.at;
            counted += static_cast<double>(visit.messages);
            const double done = sitting.iterations ? counted / total : visit.at / sitting.budget;
            m_session.advanced(m_series, doneBefore + share * std::min(done, 1.0), visit.pass);
            return true;
        };
        const bool early = !round.brief && m_session.series(m_series).facts.empty();
        if (early && !m_failed) logChoices(step);
        co_await measure(
            wanted, [] { return true; }, early);
        co_return took;
    }

    void endRound(Round round) const {
        if (m_failed) return;
        m_session.advanced(m_series, (round.number + 1.0) / round.count, -1);
        if (round.number + 1 == round.count) m_session.recorder.record(SeriesEnded{m_series});
    }

private:
    void logChoices(const Step& step) const {
        for (const auto& end : step.ends) {
            auto line = step.test + " starts.";
            for (const auto& [name, reason] : end.reasons) line += fmt::format(" Its {}: {}.", name, reason);
            m_session.recorder.log(end.node, line);
        }
    }

    Task<> guard(Task<> task) {
        std::optional<Failure> failure;
        try {
            co_await task;
        } catch (const Error& error) {
            failure = error.failure();
        }
        if (!failure) co_return;
        auto cause = co_await m_meeting->rootCause(*failure);
        auto facts = m_meeting->facts();
        if (!facts.front().processes.empty()) m_session.recorder.record(Observed{m_series, std::move(facts)});
        if (m_session.series(m_series).status == Status::Planned)
            m_session.recorder.record(m_meeting->launchFacts(m_series));
        m_session.recorder.log(cause.node, cause.cause);
        m_session.recorder.record(SeriesEnded{m_series, std::move(cause)});
        m_session.advanced(m_series, 1, -1);
        m_failed = true;
        m_meeting.reset();
    }

    Session& m_session;
    std::size_t m_series;
    std::optional<Meeting>& m_meeting;
    bool m_failed = false;
};

} // namespace

// Where several series share a launch, each gets its first pass before any gets the rest, so that every
// curve is on the screen at once.
Task<> measureInTurn(Session& session, std::vector<std::size_t> series, Round round) {
    std::optional<Meeting> meeting;
    std::map<std::size_t, Seconds> firstLooks;
    for (const auto index : series) {
        auto sitting = sittingFor(session.series(index).step, round);
        if (series.size() == 1 || round.count > 1 || sitting.iterations || sitting.passes == 1) break;
        sitting.budget /= std::exchange(sitting.passes, 1);
        Seat seat(session, index, meeting);
        const auto took = co_await seat.sit(sitting, round, 0);
        firstLooks[index] = took;
    }
    for (const auto index : series) {
        if (isOver(session.series(index))) continue;
        auto sitting = sittingFor(session.series(index).step, round);
        double done = static_cast<double>(round.number) / round.count;
        bool due = sitting.iterations != 0U;
        if (const auto look = firstLooks.find(index); look != firstLooks.end()) {
            done = std::min(look->second / sitting.budget, 1.0);
            due = done < 0.5; // or not even one more pass would fit
            sitting.budget -= look->second;
            sitting.firstPass = 1;
            --sitting.passes;
        }
        Seat seat(session, index, meeting);
        if (due) co_await seat.sit(sitting, round, done);
        seat.endRound(round);
    }
    if (meeting) co_await meeting->close();
}

// Every sender goes on until all have had their time, so no visit that counts had the target to itself.
Task<> measureIncast(Session& session, std::vector<std::size_t> series, Round round) {
    std::erase_if(series, [&](std::size_t index) { return isOver(session.series(index)); });
    if (series.empty()) co_return;
    const auto sizes = session.series(series.front()).step.sizes;
    const auto each = session.series(series.front()).step.budget / round.count / sizes.size();
    for (const auto size : sizes) {
        std::erase_if(series, [&](std::size_t index) { return isOver(session.series(index)); });
        std::vector<std::optional<Meeting>> meetings(series.size());
        std::vector<Seconds> measured(series.size());
        std::vector<Seat> seats;
        std::vector<Task<>> tasks;
        for (std::size_t i = 0; i < series.size(); ++i) seats.emplace_back(session, series[i], meetings[i]);
        for (std::size_t i = 0; i < series.size(); ++i) {
            auto step = session.series(series[i]).step;
            step.sizes = {size};
            tasks.push_back(seats[i].connect(std::move(step), endlessSitting(round)));
        }
        for (const auto& task : tasks) co_await task;
        tasks.clear();

        const auto more = [&] {
            for (std::size_t i = 0; i < seats.size(); ++i)
                if (!seats[i].failed() && measured[i] < each) return true;
            return false;
        };
        for (std::size_t i = 0; i < seats.size(); ++i) {
            const auto wanted = [&, i](const Visit& visit) {
                if (visit.pass > 0) measured[i] += visit.elapsed; // the first may predate the other senders
                return visit.pass > 0;
            };
            tasks.push_back(seats[i].measure(wanted, more, false));
        }
        for (const auto& task : tasks) co_await task;
        if (size == sizes.back())
            for (const auto& seat : seats) seat.endRound(round);
    }
}

Task<> measureUnderLoad(Session& session, std::size_t latency, std::size_t load, Round round) {
    if (isOver(session.series(latency))) co_return;
    std::optional<Meeting> bulkMeeting, pingMeeting;
    Seat bulk(session, load, bulkMeeting), ping(session, latency, pingMeeting);
    auto bulkStep = session.series(load).step;
    bool flowing = false, wanted = true;
    if (!isOver(session.series(load))) co_await bulk.connect(bulkStep, endlessSitting(round));
    if (!isOver(session.series(load))) {
        const auto traffic =
            bulk.measure([&](const Visit&) { return flowing = true; }, [&] { return wanted; }, false);
        co_await session.venue.loop.until([&] { return flowing || traffic.done(); });
        const auto sitting = sittingFor(session.series(latency).step, round);
        if (!traffic.done() && sitting.iterations != 0U)
            co_await ping.sit(sitting, round, static_cast<double>(round.number) / round.count);
        wanted = false;
        co_await traffic;
    }
    // Without its load, the latency would be an idle figure under a wrong name.
    if (auto failure = session.series(load).failure; failure && !ping.failed()) {
        session.recorder.record(SeriesEnded{latency, std::move(failure)});
        co_return;
    }
    bulk.endRound(round);
    ping.endRound(round);
}

} // namespace rdmascope
