// What happened to the run and to its file.
#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/rules/rules.h"

#include "core/model/text.h"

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
    if (leadingPoint(attempt)) text += ": " + leadingFigure(attempt);
    if (longest) text += ", and a maximum of " + formatTime(*longest);
    text += ".";
    if (attempt.failure) text += " It ended with: " + describeCause(*attempt.failure);
    return text;
}

Account resumedAccount(const Reading& reading) {
    const auto& series = reading.series;
    auto subject = fmt::format("{} {}", reading.step.test, reading.where());
    if (!reading.step.variant.empty()) subject += fmt::format(" ({})", describe(reading.step.variant));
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

void checkResumed(const Reading& reading, Notes& notes) {
    if (reading.series.earlierAttempts.empty() && reading.series.interruptions.empty()) return;
    const auto key = fmt::format("{}\n{}", pairKey(reading.step), nameOf(reading.step.purpose));
    notes.raise({"resumed", Severity::Info, reading.nodes(), key}, [&] { return resumedAccount(reading); });
}

void reportDamage(const Run& run, Notes& notes) {
    constexpr std::size_t mostListed = 10;
    const auto& lines = run.damagedLines;
    if (lines.empty()) return;
    std::vector<std::string> numbers;
    for (const auto line : std::span(lines).first(std::min(lines.size(), mostListed)))
        numbers.push_back(std::to_string(line));
    if (lines.size() > mostListed) numbers.push_back(fmt::format("and {} more", lines.size() - mostListed));
    Account account{.remedy = "Use another copy of the file if there is one, or run again."};
    if (lines.size() == 1) {
        account.message = "A line of the run's file is damaged, and what it held is left out.";
        account.evidence = fmt::format("It is line {}.", lines.front());
    } else {
        account.message =
            fmt::format("{} lines of the run's file are damaged, and what they held is left out.",
                        formatCount(lines.size()));
        account.evidence = fmt::format("They are lines {}.", join(numbers));
    }
    if (const auto lost = std::ranges::count_if(run.series, isUnidentified); lost != 0)
        account.evidence += fmt::format(
            " The test and nodes of {} series are lost, so no mark or comparison uses its figures.", lost);
    notes.raise({"damaged-file", Severity::Warning}, [&] { return account; });
}

} // namespace rdmascope::rules
