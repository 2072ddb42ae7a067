// rdmascope run.
#include "app/cli/commands.h"

#include "app/cli/console.h"
#include "app/cli/planoptions.h"
#include "app/cli/runprinter.h"
#include "app/cli/table.h"
#include "core/analysis/findings.h"
#include "core/analysis/requirements.h"
#include "core/engine/resolve.h"
#include "core/model/planfile.h"
#include "core/model/presets.h"
#include "core/model/text.h"
#include "core/store/files.h"
#include "core/store/journal.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <algorithm>

namespace rdmascope {
namespace {

struct RunOptions {
    explicit RunOptions(CLI::App& app) : plan(app, false), printer(app) {}

    PlanOptions plan;
    RunPrinter printer;
    RunRequest request;
    std::string output;
    std::string resumed;
    std::string preset;
    std::string planFile;
};

void reportFailures(const Run& run) {
    constexpr std::size_t mostShown = 20;
    if (run.status == Status::Complete) return;
    auto reports = failureReports(run, diagnose(run));
    reports.resize(std::min(reports.size(), mostShown));
    for (const auto& report : reports) fmt::print(stderr, "rdmascope: {}\n", printable(report.message));
}

Exit exitOf(const Run& run) {
    if (std::ranges::count(run.failures, FailureKind::Usage, &Failure::kind) != 0) return Exit::Usage;
    if (run.status != Status::Complete) return Exit::Failed;
    return std::ranges::all_of(checkRequirements(run), &RequirementCheck::met) ? Exit::Done : Exit::Unmet;
}

Plan withPreset(const std::string& name, const Plan& plan, Console& console) {
    const auto probed = console.probe(plan);
    if (!probed.failures.empty()) throw Error(probed.failures.front());
    return valueOrThrow(std::ranges::find(presetTable(), name, &Preset::name)->apply(plan, probed.nodes));
}

Exit runWith(RunOptions& options) {
    auto& request = options.request;
    Console console;
    request.plan = options.plan.plan();
    request.resume = !options.resumed.empty();
    if (request.resume && request.plan != Plan{})
        throw Error(FailureKind::Usage, "--resume goes on with the run's own nodes and settings.",
                    "Leave them out.");
    if (request.resume) announceCode(valueOrThrow(readRun(options.resumed)).plan);
    if (!options.preset.empty())
        request.plan = options.plan.onTopOf(withPreset(options.preset, request.plan, console));
    valueOrThrow(checkPlan(request.plan));
    if (!options.planFile.empty()) {
        if (!request.overwrite && std::filesystem::is_regular_file(options.planFile) &&
            !readPlan(options.planFile))
            throw Error(FailureKind::Usage, fmt::format("{} exists, and is no plan.", options.planFile),
                        "Choose another name, or add --force.");
        valueOrThrow(writeFile(options.planFile, encodePlan(request.plan)));
        return Exit::Done;
    }

    request.file = request.resume           ? options.resumed
                   : options.output.empty() ? newRunFile().string()
                                            : options.output;
    const auto run = console.measure(request);
    if (!run.series.empty() || options.printer.isJson()) options.printer.print(run);
    reportFailures(run);
    reportStored(run, request.file);
    return exitOf(run);
}

} // namespace

std::function<Exit()> runCommand(CLI::App& app) {
    const auto options = std::make_shared<RunOptions>(app);
    std::vector<std::string> presets;
    for (const auto& preset : presetTable()) presets.emplace_back(preset.name);
    auto& note = options->request.annotation;
    app.add_option("--preset", options->preset,
                   "A ready-made plan, which other options go on top of: " + join(presets))
        ->check(CLI::IsMember(presets).description(""))
        ->type_name("NAME");
    app.add_option("--save-plan", options->planFile, "Store the plan, and do not run it")->type_name("FILE");
    auto* output = app.add_option("-o,--output", options->output,
                                  "The run file. Default: a new one in ~/.local/share/rdmascope/runs")
                       ->type_name("FILE");
    app.add_flag("--force", options->request.overwrite, "Replace that file if it exists");
    app.add_option("--resume", options->resumed, "Finish an interrupted run")
        ->type_name("FILE")
        ->excludes(output);
    app.add_option("--name", note.name, "The run's name in the library");
    app.add_option("--tag", note.tags, "A tag for it. May be repeated")->allow_extra_args(false);
    app.footer(
        "Examples:\n"
        "  rdmascope run n01,n02\n"
        "  rdmascope run n01,n02 --test verbs.read.lat --gid vlan:100 --tclass 106 --sizes 8..64K\n"
        "  rdmascope run n01,n02 --test mpi.lat,mpi.bw --vary mpi-path=auto,ucx,tcp\n"
        "  rdmascope run 'n[01-64]' --pairs all --require 'median<2us' --require 'bw>90%'");
    return [options] {
        try {
            return runWith(*options);
        } catch (const Error& error) {
            if (options->printer.isJson())
                options->printer.print({.status = Status::Failed, .failures = {error.failure()}});
            throw;
        }
    };
}

} // namespace rdmascope
