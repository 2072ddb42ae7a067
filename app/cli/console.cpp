#include "app/cli/console.h"

#include "app/cli/command.h"
#include "app/cli/wrapping.h"
#include "core/analysis/wording.h"
#include "core/base/printable.h"
#include "core/store/approval.h"
#include "core/store/journal.h"
#include "core/store/library.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

namespace rdmascope {
namespace {

constexpr Seconds redrawPeriod{0.2};

std::atomic<bool> interrupted = false;

std::string timeLeft(Seconds left) {
    const auto seconds = static_cast<long>(std::ceil(left.count()));
    if (seconds < 120) return fmt::format("{} s left", seconds);
    return seconds < 7200 ? fmt::format("{} min left", (seconds + 30) / 60)
                          : fmt::format("{:.1f} h left", left.count() / 3600);
}

void drawProgress(const Progress& progress) {
    constexpr int width = 20;
    std::string bar;
    for (int i = 0; i < width; ++i) bar += i < progress.fraction * width ? "▓" : "░";
    // With wrapping off, a line that is too long is cut and can still be overwritten.
    fmt::print(stderr, "\r\033[K\033[?7l{} {}{}\033[?7h", bar,
               progress.left ? timeLeft(*progress.left) + " · " : "", printableLine(progress.activity));
}

} // namespace

// A second Ctrl-C ends the program outright, and the agents then end themselves.
Console::Console() {
    struct sigaction action {};
    action.sa_handler = [](int) { interrupted = true; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void Console::finish() {
    const std::lock_guard lock(m_mutex);
    m_finished = true;
    m_changed.notify_all();
}

void Console::waitUntilFinished() {
    const bool draws = isatty(STDERR_FILENO) != 0;
    std::unique_lock lock(m_mutex);
    while (!m_changed.wait_for(lock, redrawPeriod, [&] { return m_finished; })) {
        if (interrupted) m_engine.stop();
        if (m_progress.left) m_progress.left = std::max(*m_progress.left - redrawPeriod, Seconds(1));
        if (draws && !m_prompter.asking()) drawProgress(m_progress);
    }
    if (draws) fmt::print(stderr, "\r\033[K");
    m_finished = false;
}

ProbeOutcome Console::probe(const Plan& plan) {
    std::map<std::string, Result<Inventory>> answers;
    m_progress = {"Probing"};
    m_engine.probe(plan, {[&](const std::string& node, const Result<Inventory>& answer) {
                              answers.insert_or_assign(node, answer);
                          },
                          [&] { finish(); }});
    waitUntilFinished();
    if (interrupted) throw Error(FailureKind::System, "Stopped.");

    ProbeOutcome outcome;
    const auto take = [&](const Result<Inventory>& answer) {
        if (answer)
            outcome.nodes.push_back(*answer);
        else if (outcome.failures.empty() || outcome.failures.back() != answer.error())
            outcome.failures.push_back(answer.error());
    };
    for (const auto& node : nodesOf(plan))
        if (const auto answer = answers.extract(node)) take(answer.mapped());
    for (const auto& [node, answer] : answers) take(answer); // those of a Slurm job
    return outcome;
}

// The plan is remembered first, so that its run can be resumed after a kill. Where that fails, it is only
// asked about.
Run Console::measure(const RunRequest& request) {
    if (!request.resume) static_cast<void>(rememberOwnPlan(request.plan));
    Run run;
    bool estimated = false;
    m_engine.run(request,
                 {[&](const Event& event) { reduce(run, event); },
                  [&](const Progress& progress) {
                      if (progress.left && !std::exchange(estimated, true) && *progress.left >= Seconds(15))
                          fmt::print(stderr, "{}About {}.\n", isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "",
                                     timeLeft(*progress.left));
                      const std::lock_guard lock(m_mutex);
                      m_progress = progress;
                  },
                  [&] { finish(); }});
    waitUntilFinished();
    static_cast<void>(request.resume ? rememberOwnPlan(run.plan) : rememberOwnRun(run));
    return run;
}

void keepInLibrary(const Run& run, const std::filesystem::path& file) {
    static_cast<void>(rememberFile(file)); // without which the run is still whole
    if (run.series.empty()) return;
    const auto* verb =
        run.status == Status::Complete || run.status == Status::Partial ? "stored" : "is stored";
    tell(fmt::format("{}, and {} in {}", describeStatus(run.status), verb, file.string()));
}

Run measure(const RunRequest& request) {
    auto placed = request;
    if (placed.file.empty()) placed.file = newRunFile();
    auto run = Console().measure(placed);
    keepInLibrary(run, placed.file);
    return run;
}

} // namespace rdmascope
