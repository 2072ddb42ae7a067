#include "core/engine/sittings.h"

#include "core/engine/seriesrunner.h"

#include <algorithm>

namespace rdmascope {
namespace {

// One short pass. Nothing for a series that has figures already, or that would not come back for more.
std::optional<Sitting> firstLookAt(const Series& series, Round round) {
    constexpr Seconds longestLook{0.25}; // at each size
    auto sitting = remainingOf(series, round);
    if (!series.points.empty() || round.count > 1 || !sitting || sitting->iterations || sitting->passes == 1)
        return std::nullopt;
    sitting->budget = std::min(sitting->budget / sitting->passes, longestLook * series.step.sizes.size());
    sitting->passes = 1;
    return sitting;
}

// It goes on until it is stopped, in about a thousand visits where the probe is long.
Sitting loadSitting(const Step& probe, Round round) {
    constexpr int passes = 10'000'000;
    const auto visit = std::clamp(probe.budget / 1000, Seconds(0.05), longestVisit);
    return {.round = round.number, .passes = passes, .budget = visit * passes};
}

} // namespace

// Where several series share a launch, each gets its first pass before any gets the rest, so that every
// curve is on the screen at once.
Task<> measureInTurn(Session& session, std::vector<std::size_t> series, Round round) {
    std::erase_if(series, [&](std::size_t index) { return !session.pending.contains(index); });
    std::optional<Meeting> meeting;
    std::map<std::size_t, Seconds> firstLooks;
    for (const auto index : series) {
        const auto look = firstLookAt(session.series(index), round);
        if (series.size() == 1 || !look) continue;
        SeriesRunner runner(session, index, meeting);
        const auto took = co_await runner.run(session.series(index).step, *look, round);
        firstLooks[index] = took;
    }
    for (const auto index : series) {
        if (!session.pending.contains(index)) continue;
        const auto step = session.series(index).step;
        auto sitting = remainingOf(session.series(index), round);
        if (const auto look = firstLooks.find(index); look != firstLooks.end()) {
            sitting->budget = step.budget - look->second;
            --sitting->passes;
            if (sitting->budget < look->second) sitting.reset(); // not even one more pass would fit
        }
        SeriesRunner runner(session, index, meeting);
        if (sitting) co_await runner.run(step, *sitting, round);
        co_await runner.topUp(round);
        runner.endRound(round);
    }
    if (meeting) co_await meeting->close();
}

// Without its load, the probe would give an idle figure under a wrong name, so it fails when the load does.
Task<> measureUnderLoad(Session& session, std::size_t probe, Round round) {
    if (!session.pending.contains(probe)) co_return;
    const auto load = session.loadOf.at(probe);
    if (!session.pending.contains(load)) co_return session.end(probe, session.series(load).failure);
    std::optional<Meeting> loadMeeting, probeMeeting;
    SeriesRunner loading(session, load, loadMeeting), probing(session, probe, probeMeeting);
    const auto step = session.series(probe).step;
    co_await loading.connect(session.series(load).step, loadSitting(step, round));

    bool flowing = false, probed = false;
    loading.wanted = [&] { return !probed; };
    const auto traffic = loading.measure([&](Visit visit) {
        flowing = true;
        loading.record(std::move(visit));
    });
    probing.wanted = [&] { return !loading.failed() && !traffic.done(); };
    co_await session.venue.loop.until([&] { return flowing || traffic.done(); });
    if (const auto sitting = remainingOf(session.series(probe), round); sitting && !traffic.done())
        co_await probing.run(step, *sitting, round);
    co_await probing.topUp(round);
    probed = true;
    co_await traffic;

    if (loading.failed() && !probing.failed()) co_return session.end(probe, session.series(load).failure);
    if (probing.failed() && !loading.failed()) co_return session.end(load); // it has no other use
    loading.endRound(round);
    probing.endRound(round);
    if (loadMeeting) co_await loadMeeting->close();
    if (probeMeeting) co_await probeMeeting->close();
}

} // namespace rdmascope
