#include "app/cli/bisectcommand.h"

#include "app/cli/comparing.h"
#include "app/cli/table.h"
#include "app/cli/trust.h"
#include "app/cli/wrapping.h"
#include "core/report/comparisontables.h"
#include "core/store/journal.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

struct BisectOptions {
    std::vector<std::string> files;
    std::optional<int> rounds;
    bool json = false;
    bool trust = false;
};

Exit runBisect(const BisectOptions& options) {
    const auto runs = openToCompare(options.files).runs;
    const auto comparison = compare(sidesOf(pointersTo(runs)));
    const auto bisection = valueOrThrow(Bisection::of(comparison, options.rounds));
    BisectOutcome outcome{.summary = fmt::format("Looking at {}.", bisection.focus()),
                          .next = bisection.plan()};
    std::vector<std::string> files;
    auto sources = approvalsIn(runs);
    while (outcome.next) {
        const auto approval = approvalOf(*outcome.next);
        requireApproval(approval, sources, options.trust);
        sources.push_back(approval);
        tell(outcome.summary);
        files.push_back(newRunFile());
        const auto rerun = measure({.plan = *outcome.next,
                                    .file = files.back(),
                                    .annotation = {.name = "Bisect " + bisection.focus()}});
        outcome = bisection.read(rerun, outcome);
    }
    if (options.json) {
        fmt::print("{}", bisectJson(outcome, comparison, files));
    } else {
        fmt::print("{}{}{}", wrapped(outcome.summary), outcome.trials.empty() ? "" : "\n",
                   formatTable(trialTable(outcome)));
    }
    return outcome.result == BisectResult::Unclear ? Exit::Failed : Exit::Done;
}

} // namespace

std::function<Exit()> bisectCommand(CLI::App& app) {
    const auto options = std::make_shared<BisectOptions>();
    app.add_option("FILE", options->files,
                   "The baseline and the run that differs from it, or one run with two variants")
        ->required()
        ->expected(1, 2);
    app.add_flag("--json", options->json, "Print JSON");
    addTrustFlag(app, options->trust);
    app.add_option("--rounds", options->rounds,
                   fmt::format("Rounds of each set-up. Default: {}", bisectRounds))
        ->check(CLI::Range(2, 100));
    return [options] { return runBisect(*options); };
}

} // namespace rdmascope
