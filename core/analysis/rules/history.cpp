// What happened to the run and to its file.
#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/rules/rules.h"

#include "core/analysis/wording.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

std::string describeAttempt(const Series& attempt, std::size_t number) {
    std::uint64_t samples = 0;
    std::optional<Nanoseconds> longest;
    for (const auto& point : attempt.points) {
        samples += point.samples;
        longest = std::max(longest, point.latency(Statistic::Max));
    }
    auto text = fmt::format("Attempt {} had {} samples", number, formatCount(samples));
    if (const auto headline = headlineOf(attempt)) text += ": " + describe(*headline);
    if (longest) text += ", and a maximum of " + formatTime(*longest);
    text += ".";
    if (attempt.failure) text += " It ended with: " + describeCause(*attempt.failure);
    return text;
}

FindingText resumedText(const SeriesView& view) {
    const auto& series = view.series;
    auto subject = fmt::format("{} {}", view.step.test, view.where());
    if (!view.step.variant.empty()) subject += fmt::format(" ({})", describe(view.step.variant));
    std::vector<std::string> evidence;
    for (const auto& attempt : series.earlierAttempts)
        evidence.push_back(describeAttempt(attempt, evidence.size() + 1));
    for (const auto& failure : series.interruptions)
        evidence.push_back("It went on after: " + describeCause(failure));
    if (series.earlierAttempts.empty())
        return {subject + " was interrupted and went on, so its samples have a gap in time.",
                join(evidence, " "), "For an unbroken record, run it again."};
    return {subject + " was started again on resuming. Only its last attempt is judged and compared.",
            join(evidence, " "),
            "The tables, the JSON and the CSV have the earlier figures beside the present ones."};
}

} // namespace

void checkResumed(const SeriesView& view, FindingSink& sink) {
    if (view.series.earlierAttempts.empty() && view.series.interruptions.empty()) return;
    const auto key = fmt::format("{}\n{}", view.step.seriesKey().text(), nameOf(view.step.purpose));
    sink.raise({RuleId::Resumed, Severity::Info, view.nodes(), key}, [&] { return resumedText(view); });
}

void reportDamage(const Run& run, FindingSink& sink) {
    constexpr std::size_t mostListed = 10;
    const auto& lines = run.damagedLines;
    if (lines.empty()) return;
    std::vector<std::string> numbers;
    for (const auto line : std::span(lines).first(std::min(lines.size(), mostListed)))
        numbers.push_back(std::to_string(line));
    if (lines.size() > mostListed) numbers.push_back(fmt::format("and {} more", lines.size() - mostListed));
    FindingText finding{.remedy = "Use another copy of the file if there is one, or run again."};
    if (lines.size() == 1) {
        finding.message = "A line of the run's file is damaged, and what it held is left out.";
        finding.evidence = fmt::format("It is line {}.", lines.front());
    } else {
        finding.message =
            fmt::format("{} lines of the run's file are damaged, and what they held is left out.",
                        formatCount(lines.size()));
        finding.evidence = fmt::format("They are lines {}.", join(numbers));
    }
    if (const auto lost = std::ranges::count_if(run.series, isUnidentified); lost != 0)
        finding.evidence += fmt::format(
            " The test and nodes of {} series are lost, so no mark or comparison uses its figures.", lost);
    sink.raise({RuleId::DamagedFile, Severity::Warning}, [&] { return finding; });
}

} // namespace rdmascope::rules
