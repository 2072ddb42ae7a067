// Work that would stall the GUI thread, done on another, one piece at a time and in order.
#pragma once

#include <QObject>
#include <QThreadPool>

#include <memory>

namespace rdmascope {

// `done` gets what `work` returns, on the GUI thread, unless the jobs have been destroyed by then.
class BackgroundJobs : public QObject {
public:
    BackgroundJobs() { m_pool.setMaxThreadCount(1); }
    ~BackgroundJobs() override { m_pool.waitForDone(); }

    template <class Work, class Done>
    void add(Work work, Done done) {
        m_pool.start([this, work = std::move(work), done = std::move(done)] {
            auto result = std::make_shared<decltype(work())>(work());
            QMetaObject::invokeMethod(
                this, [done, result] { done(std::move(*result)); }, Qt::QueuedConnection);
        });
    }

    // Drops the jobs that have not begun.
    template <class Work, class Done>
    void replace(Work work, Done done) {
        m_pool.clear();
        add(std::move(work), std::move(done));
    }

private:
    QThreadPool m_pool;
};

} // namespace rdmascope
