#include "core/engine/recorder.h"

#include "core/async/waiting.h"
#include "core/base/text.h"
#include "core/summary/summary.h"

#include <fmt/chrono.h>

namespace rdmascope {
namespace {

std::string timeStamp() {
    return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

} // namespace

Result<Journal> Recorder::openToResume(const RunRequest& request) {
    const auto& file = request.file;
    const auto read = readEvents(file, [&](Event event) {
        if (!std::holds_alternative<RunEnded>(event)) pass(std::move(event));
    });
    if (!read) return tl::unexpected(read.error());
    m_earlier = m_run.duration;
    if (m_run.version.empty())
        return fail(FailureKind::Usage,
                    fmt::format("{}: Its first line, which held the plan, is damaged.", file.string()),
                    "\"rdmascope show\" prints what it measured; start a new run for the rest.");
    if (request.approvedPlan && request.approvedPlan != m_run.plan)
        return fail(FailureKind::Usage,
                    fmt::format("{}: Its plan is not the one that was approved.", file.string()),
                    "Open the file again.");
    return Journal::reopen(file, readersOf(m_run.plan));
}

Task<> Recorder::open(const RunRequest& request) {
    const std::function work = [&](const std::stop_token&) {
        if (request.resume) return openToResume(request);
        const auto file = request.file.empty() ? newRunFile() : request.file;
        return Journal::create(file, request.overwrite, readersOf(request.plan));
    };
    auto journal = co_await onThread(m_loop, work);
    if (journal) m_writer.emplace(std::move(*journal), [this] { m_loop.wake(); });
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
    if (m_writer) m_writer->append(event);
    pass(std::move(event));
}

Task<> Recorder::flush() {
    co_await m_loop.until([this] { return !m_writer || m_writer->idle(); });
}

void Recorder::log(const std::string& node, std::string_view text) {
    for (auto& line : split(text, "\n"))
        if (m_run.log.size() < mostLogLines) record(Logged{{now(), node, std::move(line)}});
}

void Recorder::progress(const Progress& progress) const {
    if (m_listener.progress) m_listener.progress(progress);
}

Task<> Recorder::finish(bool cancelled) {
    RunEnded end{cancelled ? Status::Cancelled : outcomeOf(m_run), now()};
    if (m_writer) {
        reduce(m_run, end);
        // Every task of the run has ended, so nothing changes it while the other thread reads it.
        const std::function<RunDigest(const std::stop_token&)> digest = [this](const std::stop_token&) {
            return digestOf(summaryOf(m_run));
        };
        end.digest = co_await onThread(m_loop, digest);
        m_writer->append(end);
        // A listing reads only the ends of a file, and a resumed run has left its name in the middle.
        if (m_earlier > Seconds(0)) m_writer->append(Annotated{m_run.annotation});
        m_writer->sync();
        co_await flush();
        if (const auto failure = m_writer->failure()) {
            pass(RunFailure{*failure});
            end.status = outcomeOf(m_run);
        }
        m_writer.reset();
    }
    pass(end);
    if (m_listener.finished) m_listener.finished();
}

} // namespace rdmascope
