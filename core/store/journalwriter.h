// Appends to a journal on a thread of its own, so that a slow or hung disk holds nothing else up.
#pragma once

#include "core/store/journal.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace rdmascope {

// After a failure, nothing more is written. Destroying it waits for what is queued.
class JournalWriter {
public:
    // `caughtUp` is called on that thread, each time that the queue has become empty.
    JournalWriter(Journal journal, std::function<void()> caughtUp);

    void append(Event event);
    void sync();

    bool idle() const;
    std::optional<Failure> failure() const;

private:
    using Work = std::function<Result<void>()>;

    void add(Work work);
    void write(const std::stop_token& stop);

    Journal m_journal;
    std::function<void()> m_caughtUp;
    mutable std::mutex m_mutex;
    std::condition_variable_any m_added;
    std::deque<Work> m_queue; // the first stays until it is done
    std::optional<Failure> m_failure;
    std::jthread m_thread;
};

} // namespace rdmascope
