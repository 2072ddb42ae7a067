#include "app/gui/state/liverun.h"

#include "core/store/approval.h"

#include <mutex>

namespace rdmascope {

// The engine's thread fills it, and a background job empties it.
class LiveRun::Feed {
public:
    using Clock = std::chrono::steady_clock;
    using Milliseconds = std::chrono::milliseconds;

    struct News {
        SnapshotPtr snapshot;
        std::optional<Progress> progress;
        bool last = false;
        Milliseconds rest{50};
    };

    static RunListener listenerOf(const std::shared_ptr<Feed>& feed) {
        return {.event =
                    [feed](const Event& event) {
                        feed->locked([&](Mail& mail) { mail.events.push_back(event); });
                    },
                .progress =
                    [feed](const Progress& progress) {
                        feed->locked([&](Mail& mail) { mail.progress = progress; });
                    },
                .finished = [feed] { feed->locked([](Mail& mail) { mail.finished = true; }); }};
    }

    News collect() {
        const auto began = Clock::now();
        Mail mail;
        locked([&](Mail& waiting) { std::swap(mail, waiting); });
        News news{.progress = mail.progress, .last = mail.finished};
        for (auto& event : mail.events) reduce(m_run, std::move(event));
        m_changed |= !mail.events.empty();
        if (mail.finished) {
            if (m_run.status == Status::Running) markInterrupted(m_run);
            news.snapshot = snapshotOf(std::move(m_run));
        } else if (m_changed && (gainedPoints() || began - m_publishedAt > sharpeningPeriod)) {
            news.snapshot = publish(began);
        }
        news.rest = std::max(news.rest, std::chrono::duration_cast<Milliseconds>(4 * (Clock::now() - began)));
        return news;
    }

private:
    struct Mail {
        std::vector<Event> events;
        std::optional<Progress> progress;
        bool finished = false;
    };

    // Drawing takes CPU time from agents on this machine, so a curve that only sharpens is drawn less often.
    static constexpr Milliseconds sharpeningPeriod{300};
    static constexpr Milliseconds diagnosisPeriod{1000};

    template <class Action>
    void locked(Action action) {
        const std::scoped_lock lock(m_mutex);
        action(m_mail);
    }

    bool gainedPoints() {
        std::size_t points = 0;
        for (const auto& series : m_run.series) points += series.points.size();
        return std::exchange(m_points, points) != points;
    }

    SnapshotPtr publish(Clock::time_point now) {
        if (now - m_diagnosedAt > diagnosisPeriod) {
            m_diagnosis = diagnose(m_run);
            m_diagnosedAt = now;
        }
        m_changed = false;
        m_publishedAt = now;
        return snapshotOf(m_run, m_diagnosis);
    }

    std::mutex m_mutex;
    Mail m_mail;

    Run m_run;
    Diagnosis m_diagnosis;
    std::size_t m_points = 0;
    bool m_changed = false;
    Clock::time_point m_publishedAt;
    Clock::time_point m_diagnosedAt;
};

LiveRun::LiveRun(Engine& engine) : m_engine(engine) {
    m_nextPoll.setSingleShot(true);
    m_nextPoll.setTimerType(Qt::PreciseTimer);
    connect(&m_nextPoll, &QTimer::timeout, this, &LiveRun::poll);
}

void LiveRun::start(RunRequest request) {
    m_feed = std::make_shared<Feed>();
    // Where the plan cannot be remembered, its run is only asked about later.
    m_resumed = request.resume;
    if (!m_resumed) static_cast<void>(rememberOwnPlan(request.plan));
    emit started(request);
    m_engine.run(std::move(request), Feed::listenerOf(m_feed));
    m_nextPoll.start(50);
}

void LiveRun::poll() {
    m_jobs.add([feed = m_feed] { return feed->collect(); },
               [this](const Feed::News& news) {
                   if (news.last)
                       m_feed.reset();
                   else
                       m_nextPoll.start(news.rest);
                   if (news.last && !m_resumed) static_cast<void>(rememberOwnRun(news.snapshot->run));
                   if (news.progress) emit progressed(*news.progress);
                   if (news.snapshot) emit advanced(news.snapshot);
                   if (news.last) emit finished(news.snapshot);
               });
}

} // namespace rdmascope
