// The one way in which a run's state changes: an event goes to the file, the listener and the Run.
#pragma once

#include "core/engine/engine.h"
#include "core/store/journal.h"

namespace rdmascope {

class Recorder {
public:
    explicit Recorder(RunListener listener) : m_listener(std::move(listener)) {}

    // Starts the file, or reads the one to resume. Throws Error if it cannot.
    void open(const RunRequest& request);

    // A file that cannot be written is noted as the run's failure, and makes broken() true.
    void record(Event event);
    bool broken() const { return m_broken; }

    void log(const std::string& node, std::string_view text);
    void progress(const Progress& progress) const;

    // Records the end, and tells the listener.
    void finish(bool cancelled);

    const Run& run() const { return m_run; }
    Seconds now() const { return std::chrono::steady_clock::now() - m_start + m_earlier; }

private:
    void pass(Event event);

    RunListener m_listener;
    std::optional<Journal> m_journal;
    Run m_run;
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
    Seconds m_earlier{};
    bool m_started = false;
    bool m_broken = false;
};

} // namespace rdmascope
