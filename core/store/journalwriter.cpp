#include "core/store/journalwriter.h"

namespace rdmascope {

JournalWriter::JournalWriter(Journal journal, std::function<void()> caughtUp)
    : m_journal(std::move(journal)),
      m_caughtUp(std::move(caughtUp)),
      m_thread([this](const std::stop_token& stop) { write(stop); }) {}

void JournalWriter::append(Event event) {
    add([this, queued = std::move(event)] { return m_journal.append(queued); });
}

void JournalWriter::sync() {
    add([this] { return m_journal.sync(); });
}

bool JournalWriter::idle() const {
    const std::lock_guard lock(m_mutex);
    return m_queue.empty();
}

std::optional<Failure> JournalWriter::failure() const {
    const std::lock_guard lock(m_mutex);
    return m_failure;
}

void JournalWriter::add(Work work) {
    const std::lock_guard lock(m_mutex);
    if (m_failure) return;
    m_queue.push_back(std::move(work));
    m_added.notify_one();
}

void JournalWriter::write(const std::stop_token& stop) {
    std::unique_lock lock(m_mutex);
    while (m_added.wait(lock, stop, [this] { return !m_queue.empty(); })) {
        const auto work = std::move(m_queue.front());
        lock.unlock();
        const auto done = work();
        lock.lock();
        m_queue.pop_front();
        if (!done) {
            m_failure = done.error();
            m_queue.clear();
        }
        if (m_queue.empty()) m_caughtUp();
    }
}

} // namespace rdmascope
