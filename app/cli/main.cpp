// rdmascope: the command line. It needs no Qt, so it runs on a login node.
#include "app/cli/bisectcommand.h"
#include "app/cli/commands.h"
#include "app/cli/comparecommand.h"
#include "app/cli/helpformatter.h"
#include "app/cli/output.h"
#include "app/cli/reportcommand.h"
#include "app/cli/table.h"

#include <fmt/format.h>

#include <csignal>

namespace rdmascope {
namespace {

struct Subcommand {
    const char* name;
    const char* help;
    Command declare;
};

constexpr auto subcommands = std::to_array<Subcommand>({
    {"gui", "Open the window, as rdmascope alone does", guiCommand},
    {"probe", "List the nodes' CPUs, interfaces, RDMA ports, GIDs and MPI", probeCommand},
    {"run", "Measure latency and bandwidth, and say what is wrong", runCommand},
    {"show", "Print a stored run, or another tool's output", showCommand},
    {"compare", "Compare runs, or the variants of one run, with the first", compareCommand},
    {"bisect", "Rerun the differences between two runs one by one, and name the cause", bisectCommand},
    {"report", "Write a report as HTML, PDF, Markdown, SVG, PNG, CSV or JSON", reportCommand},
    {"generate", "Print the man page, the bash completion or the page of settings", generateCommand},
});

int commandLineMain(int argc, char** argv) {
    CLI::App app(
        "Measures latency and bandwidth over verbs, TCP and Open MPI, and shows the path that the bytes "
        "took.",
        "rdmascope");
    app.formatter(std::make_shared<HelpFormatter>());
    app.set_version_flag("--version", "rdmascope " RDMASCOPE_VERSION);
    app.require_subcommand(0, 1);
    std::map<std::string, std::function<Exit()>> actions;
    for (const auto& [name, help, declare] : subcommands)
        actions[name] = declare(*app.add_subcommand(name, help));
    app.footer(
        "Examples:\n  rdmascope run                  measure this machine\n  rdmascope probe n01,n02        "
        "see what two nodes have\n"
        "  rdmascope run n01,n02          measure between them\n  rdmascope run --help           every "
        "setting\n\n"
        "Exit status: 0 done; 1 failed or partial; 2 bad usage or input; 3 a --require was not met.");
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return static_cast<int>(app.exit(error) == 0 ? Exit::Done : Exit::Usage);
    }
    const auto chosen = app.get_subcommands();
    return static_cast<int>(actions.at(chosen.empty() ? "gui" : chosen.front()->get_name())());
}

} // namespace
} // namespace rdmascope

int main(int argc, char** argv) {
    using namespace rdmascope;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    try {
        const int status = commandLineMain(argc, argv);
        valueOrThrow(writeOutput());
        return status;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "rdmascope: %s\n", printableLine(error.what()).c_str());
        const auto* ours = dynamic_cast<const Error*>(&error);
        return static_cast<int>(ours && ours->failure().kind == FailureKind::Usage ? Exit::Usage
                                                                                   : Exit::Failed);
    }
}
