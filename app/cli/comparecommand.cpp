#include "app/cli/comparecommand.h"

#include "app/cli/comparing.h"
#include "app/cli/matrixtext.h"
#include "app/cli/table.h"
#include "app/cli/trust.h"
#include "app/cli/wrapping.h"
#include "core/compare/confirm.h"
#include "core/compare/largestchange.h"
#include "core/compare/ratiomatrix.h"
#include "core/history/baseline.h"
#include "core/report/comparisontables.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

struct CompareOptions {
    std::vector<std::string> files;
    std::string output;
    std::string tolerance;
    std::optional<int> rounds;
    bool json = false;
    bool withBaseline = false;
    bool confirm = false;
    bool overwrite = false;
    bool trust = false;
    bool failOnWorse = false;
};

std::string sidesText(const Comparison& comparison, const std::vector<std::string>& files) {
    std::string text;
    for (std::size_t place = 0; place < comparison.sides.size(); ++place) {
        const auto& side = comparison.sides[place];
        const bool ownFile = files.size() == comparison.sides.size() && !files[place].ends_with(side.title);
        if (side.title.empty()) continue;
        std::string source;
        if (ownFile) source = (isStoredBaseline(files[place]) ? "the baseline" : files[place]) + " · ";
        text += wrapped(source + side.title, side.name + ": ", 3);
    }
    return text.empty() ? text : text + "\n";
}

std::string ratiosText(const Comparison& comparison) {
    constexpr std::size_t mostTables = 8;
    const auto matrices =
        comparison.sides.size() == 2 ? ratioMatricesOf(comparison, 1) : std::vector<Matrix>();
    std::string text;
    for (const auto& matrix : matrices) text += "\n" + matrixText(matrix, RateUnit::Bits);
    if (const auto table = sideTable(comparison, RateUnit::Bits);
        comparison.sides.size() > 2 && !table.rows.empty())
        return "\n" + formatTable(table);

    auto order = pairingsByChange(comparison);
    std::erase_if(order, [&](std::size_t index) {
        return isInAMatrix(comparison.seriesOf(comparison.pairings[index]).step, matrices);
    });
    for (const auto index : std::span(order).first(std::min(order.size(), mostTables))) {
        const auto& pairing = comparison.pairings[index];
        if (pairing.ratio.points.empty()) continue;
        text += "\n" + wrapped(fmt::format("{} ({})", pairing.heading, describeFigures(comparison, pairing)));
        text += formatTable(ratioTable(comparison, pairing));
    }
    if (order.size() > mostTables)
        text += fmt::format("\n--json has the other {} series.\n", order.size() - mostTables);
    return text;
}

void printComparison(const Comparison& comparison, const std::vector<std::string>& files) {
    auto text = wrapped(comparison.headline());
    const bool canConfirm = !comparison.confirmed() && confirmPlan(comparison);
    if (!comparison.empty())
        text +=
            wrapped(comparison.standing() + (canConfirm ? " --confirm runs them again, interleaved." : ""));
    text += "\n" + sidesText(comparison, files);
    for (const auto* lines : {&comparison.summary, &comparison.notes})
        for (const auto& line : *lines) text += wrapped(line, "", 4);
    if (!comparison.differences.empty())
        text += "\n" + formatTable(differenceTable(comparison), {"Kind"});
    else if (comparison.likelyCause.empty())
        text += "Nothing that was recorded differs.\n";
    fmt::print("{}{}", text, ratiosText(comparison));
}

double toleranceOf(const CompareOptions& options) {
    return options.tolerance.empty() ? usualTolerance : valueOrThrow(parseTolerance(options.tolerance));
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
    const auto tolerance = toleranceOf(options);
    const auto [files, runs] = openToCompare(options.files, options.withBaseline);
    std::shared_ptr<const Run> rerun;
    auto comparison = compare(sidesOf(pointersTo(runs)), tolerance);
    if (options.confirm) comparison = confirmed(comparison, approvalsIn(runs), options, rerun);
    if (options.json)
        fmt::print("{}", comparisonJson(comparison));
    else
        printComparison(comparison, files);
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
    app.add_option("FILE", options->files,
                   "Runs, other tools' output, or last. One run alone is held against its plan's baseline, "
                   "unless it has variants")
        ->required();
    addComparingOptions(app, options->withBaseline, options->tolerance);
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
