// The one way in which a run's state changes: an event goes to the file, the listener and the Run.
#pragma once

#include "core/async/loop.h"
#include "core/async/task.h"
#include "core/engine/engine.h"
#include "core/store/journalwriter.h"

namespace rdmascope {

// The file is read and written on other threads, so that the loop never waits for a disk.
class Recorder {
public:
    Recorder(Loop& loop, RunListener listener) : m_loop(loop), m_listener(std::move(listener)) {}

    // Starts the file, or reads the one to resume. Throws Error if it cannot.
    Task<> open(const RunRequest& request);

    void record(Event event);
    Task<> flush();
    bool broken() const { return m_writer && m_writer->failure(); } // the file cannot be written
    void log(const std::string& node, std::string_view text);
    void progress(const Progress& progress) const;

    // Records the end, and tells the listener. A failed write is the run's failure.
    Task<> finish(bool cancelled);

    const Run& run() const { return m_run; }
    Seconds now() const { return m_loop.now() - m_start + m_earlier; }

private:
    Result<Journal> openToResume(const RunRequest& request);
    void pass(Event event);

    Loop& m_loop;
    RunListener m_listener;
    std::optional<JournalWriter> m_writer;
    Run m_run;
    Deadline m_start = m_loop.now();
    Seconds m_earlier{};
    bool m_started = false;
};

} // namespace rdmascope
