#include "core/engine/recorder.h"

#include "core/model/text.h"

#include <fmt/chrono.h>

namespace rdmascope {
namespace {

std::string timeStamp() {
    return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

} // namespace

void Recorder::open(const RunRequest& request) {
    auto journal = request.resume ? Result<Journal>(fail(FailureKind::Usage, ""))
                                  : Journal::create(request.file.empty() ? newRunFile() : request.file,
                                                    request.overwrite);
    if (request.resume) {
        auto read = readEvents(request.file, [&](Event event) {
            if (!std::holds_alternative<RunEnded>(event)) pass(std::move(event));
        });
        journal = read.and_then([&] { return Journal::reopen(request.file); });
        m_earlier = m_run.duration;
    }
    if (journal) m_journal = std::move(*journal);
    if (!m_started) record(RunStarted{.startedAt = timeStamp(), .plan = request.plan});
    if (!journal) throw Error(journal.error());
    if (request.resume) record(RunResumed{timeStamp()});
    const auto& note = request.annotation;
    if (!note.name.empty() || !note.tags.empty() || !note.notes.empty()) record(Annotated{note});
    if (!request.fabric.empty()) record(FabricGathered{request.fabric});
}

void Recorder::pass(Event event) {
    m_started = true;
    if (m_listener.event) m_listener.event(event);
    reduce(m_run, std::move(event));
}

void Recorder::record(Event event) {
    const auto stored = m_journal ? m_journal->append(event) : Result<void>();
    pass(std::move(event));
    if (stored) return;
    m_journal.reset();
    m_broken = true;
    pass(RunFailure{stored.error()});
}

void Recorder::log(const std::string& node, std::string_view text) {
    for (auto& line : split(text, "\n"))
        if (m_run.log.size() < mostLogLines) record(Logged{{now(), node, std::move(line)}});
}

void Recorder::progress(const Progress& progress) const {
    if (m_listener.progress) m_listener.progress(progress);
}

void Recorder::finish(bool cancelled) {
    record(RunEnded{cancelled ? Status::Cancelled : outcomeOf(m_run), now()});
    // A listing reads only the ends of a file, and a resumed run has left its name in the middle.
    if (m_earlier > Seconds(0)) record(Annotated{m_run.annotation});
    m_journal.reset();
    if (m_listener.finished) m_listener.finished();
}

} // namespace rdmascope
