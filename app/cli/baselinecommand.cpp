// rdmascope baseline.
#include "app/cli/commands.h"

#include "app/cli/runfiles.h"
#include "app/cli/wrapping.h"
#include "core/history/baseline.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {

std::function<Exit()> baselineCommand(CLI::App& app) {
    const auto* name = app.add_option("FILE", "A run, or last")->required();
    auto* clear = app.add_flag("--clear")->description("Leave its plan without a baseline");
    const auto* keep =
        app.add_flag("--if-none")->description("Do nothing if its plan has a baseline")->excludes(clear);
    app.footer(
        "Examples:\n  rdmascope baseline last\n  rdmascope compare last --baseline --tolerance 10% "
        "--fail-on-worse");
    return [=] {
        const auto run = valueOrThrow(summarizeRun(fileNamed(name->as<std::string>())));
        const auto plan = describePlan(run.plan, run.tests);
        if (*clear) {
            valueOrThrow(clearBaseline(run.plan));
            tell(fmt::format("The plan \"{}\" has no baseline now.", plan));
        } else if (!*keep || !baselineOf(run.plan)) {
            valueOrThrow(setBaseline(run.file));
            tell(fmt::format("The run of {} UTC is now the baseline of \"{}\".", formatDate(run.startedAt),
                             plan));
        }
        return Exit::Done;
    };
}

} // namespace rdmascope
