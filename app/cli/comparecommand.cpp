#include "app/cli/comparecommand.h"

#include "app/cli/comparing.h"
#include "app/cli/table.h"
#include "app/cli/trust.h"
#include "core/compare/confirm.h"
#include "core/report/comparisontables.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

struct CompareOptions {
    std::vector<std::string> files;
    std::string output;
    std::optional<int> rounds;
    bool json = false;
    bool confirm = false;
    bool overwrite = false;
    bool trust = false;
    bool failOnWorse = false;
};

void printComparison(const Comparison& comparison, const std::vector<std::string>& files) {
    constexpr std::size_t mostTables = 24;
    for (std::size_t place = 0; place < comparison.sides.size(); ++place) {
        const auto& side = comparison.sides[place];
        const bool ownFile = files.size() == comparison.sides.size() && !files[place].ends_with(side.title);
        if (!side.title.empty())
            fmt::print("{}: {}\n", side.name,
                       printableLine(ownFile ? files[place] + " · " + side.title : side.title));
    }
    for (std::size_t index = 0; index < std::min(comparison.pairings.size(), mostTables); ++index) {
        const auto& pairing = comparison.pairings[index];
        if (pairing.ratio.points.empty()) continue;
        fmt::print("\n{} ({})\n", printableLine(pairing.heading), describeFigures(comparison, pairing));
        printBlockTable(ratioTable(comparison, pairing));
    }
    if (comparison.pairings.size() > mostTables)
        fmt::print("\n--json has the other {} series.\n", comparison.pairings.size() - mostTables);
    fmt::print("\n{}", comparison.differences.empty() ? "Nothing that was recorded differs.\n" : "");
    printBlockTable(differenceTable(comparison));
    fmt::print("\n");
    for (const auto* lines : {&comparison.notes, &comparison.summary})
        for (const auto& line : *lines) fmt::print("{}\n", printableLine(line));
    if (comparison.empty()) return;
    fmt::print(
        "{}{}\n", printableLine(comparison.standing()),
        comparison.confirmed() || !confirmPlan(comparison) ? "" : " --confirm runs them again, interleaved.");
}

// The differences stay those between the runs that were asked about, which a rerun may not bring back.
Comparison confirmed(const Comparison& stored, const std::vector<Approval>& sources,
                     const CompareOptions& options, std::shared_ptr<const Run>& rerun) {
    const auto plan = valueOrThrow(confirmPlan(stored, options.rounds));
    const auto name = fmt::format("Confirm {}", stored.sides.back().title);
    requireApproval(approvalOf(plan), sources, options.trust);
    rerun = std::make_shared<const Run>(measure({.plan = plan,
                                                 .file = options.output,
                                                 .overwrite = options.overwrite,
                                                 .annotation = {.name = name}}));
    return valueOrThrow(readConfirmation(stored, *rerun));
}

Exit runCompare(const CompareOptions& options) {
    const auto runs = openRuns(options.files);
    std::shared_ptr<const Run> rerun;
    auto comparison = compareRuns(runs);
    if (options.confirm) comparison = confirmed(comparison, approvalsIn(runs), options, rerun);
    if (options.json)
        fmt::print("{}", comparisonJson(comparison));
    else
        printComparison(comparison, options.files);
    if (options.failOnWorse && comparison.worse()) return Exit::Unmet;
    if (rerun && rerun->status != Status::Complete) return Exit::Failed;
    if (comparison.empty())
        throw Error(FailureKind::Usage, "No figure of one side has a counterpart on the other.",
                    "Compare latency with latency or bandwidth with bandwidth, at sizes that both have.");
    return Exit::Done;
}

} // namespace

std::function<Exit()> compareCommand(CLI::App& app) {
    const auto options = std::make_shared<CompareOptions>();
    app.add_option("FILE", options->files, "Runs, or other tools' output")->required();
    app.add_flag("--json", options->json, "Print JSON");
    app.add_flag("--fail-on-worse", options->failOnWorse,
                 "Exit with 3 if any size is worse, or B is partial");
    auto* confirm =
        app.add_flag("--confirm", options->confirm, "Run the plans again, interleaved, and judge by that");
    app.add_option("--rounds", options->rounds,
                   fmt::format("Rounds of --confirm. Default: {}", confirmRounds))
        ->check(CLI::Range(2, 100))
        ->needs(confirm);
    auto* output =
        app.add_option("-o,--output", options->output, "Where to store the run of --confirm")->needs(confirm);
    app.add_flag("--force", options->overwrite, "Replace that file if it exists")->needs(output);
    addTrustFlag(app, options->trust);
    return [options] { return runCompare(*options); };
}

} // namespace rdmascope
