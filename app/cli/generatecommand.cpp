// The man page, the bash completion and the page of settings, made from the command line itself.
#include "app/cli/commands.h"

#include "app/cli/planoptions.h"
#include "core/base/text.h"
#include "core/planning/presets.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

std::vector<const CLI::App*> shownCommands(const CLI::App& program) {
    return program.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

std::string roff(std::string_view text) {
    std::string escaped = "\\&";
    for (const char c : text) {
        if (c == '\\')
            escaped += "\\e";
        else if (c == '-')
            escaped += "\\-";
        else if (c == '\n')
            escaped += "\n\\&";
        else
            escaped += c;
    }
    return escaped;
}

std::string manPage(const CLI::App& program) {
    auto page = fmt::format(
        ".TH RDMASCOPE 1 \"\" \"rdmascope {}\"\n.SH NAME\nrdmascope \\- latency explorer for RDMA and MPI "
        "networks\n"
        ".SH SYNOPSIS\n.B rdmascope\n.RI [ command ]\n.RI [ options ]\n.SH DESCRIPTION\n{}\n.SH COMMANDS\n",
        RDMASCOPE_VERSION, roff(program.get_description()));
    for (const auto* command : shownCommands(program)) {
        page += fmt::format(".SS {}\n{}\n", command->get_name(), roff(command->get_description()));
        for (const auto* option : command->get_options())
            page += fmt::format(".TP\n\\fB{}\\fR {}\n{}\n", roff(option->get_name()),
                                option->get_positional() || option->get_expected_min() == 0
                                    ? ""
                                    : roff(option->get_type_name()),
                                roff(option->get_description()));
        page += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command->get_footer()));
    }
    return page +
           ".SH EXIT STATUS\n0 done; 1 failed or partial; 2 bad usage or input; 3 measured, but a "
           "pass mark was not met.\n"
           ".SH FILES\n.TP\n.I ~/.local/share/rdmascope/runs\nEvery run, unless it is given another place.\n";
}

std::string bashCompletion(const CLI::App& program) {
    std::vector<std::string> tests, presets, commands;
    for (const auto& test : testCatalogue()) tests.emplace_back(test.name);
    for (const auto& preset : presetTable()) presets.emplace_back(preset.name);
    auto values = fmt::format("    --test) words='{}' ;;\n    --preset) words='{}' ;;\n", join(tests, " "),
                              join(presets, " "));
    for (const auto& spec : settingTable())
        if (!spec.choices.empty())
            values += fmt::format("    --{}) words='{}' ;;\n", spec.name, join(spec.choices, " "));
    std::string options;
    for (const auto* command : shownCommands(program)) {
        std::vector<std::string> names;
        for (const auto* option : command->get_options())
            for (const auto& name : option->get_lnames()) names.push_back("--" + name);
        commands.push_back(command->get_name());
        options += fmt::format("    {}:-*) words='{}' ;;\n", command->get_name(), join(names, " "));
    }
    return fmt::format(
        "# bash completion for rdmascope\n_rdmascope() {{\n  local words=\n  ((COMP_CWORD > 1)) || "
        "words='{}'\n"
        "  case $3 in\n{}  esac\n  case ${{COMP_WORDS[1]}}:$2 in\n{}  esac\n"
        "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}}\ncomplete -o default -F _rdmascope "
        "rdmascope\n",
        join(commands, " "), values, options);
}

std::string settingsPage() {
    std::string page =
        "# Settings\n\n<!-- Made by: rdmascope generate settings -->\n\n"
        "Each setting is a flag of `rdmascope run`, a field in the window and a key in a plan. Those marked\n"
        "\"per node\" also go with `--on NODE:NAME=VALUE`. All but those marked \"whole run\" go with "
        "`--vary NAME=A,B`\n"
        "(or `A|B`, where the values hold commas).\n\n"
        "A setting that has no effect on any of the chosen tests is refused, and so is such a value of "
        "`--vary`. To\n"
        "have one, it takes a test of a kind under \"For\", and what \"Needs\" says.\n";
    std::string_view group;
    for (const auto& spec : settingTable()) {
        if (std::exchange(group, spec.group) != spec.group)
            page += fmt::format(
                "\n## {}\n\n| Flag | Values | For | Needs | Meaning |\n|---|---|---|---|---|\n", group);
        std::vector<std::string> uses;
        for (const auto transport : spec.transports) uses.emplace_back(nameOf(transport));
        if (spec.isForAll()) uses = {"all"};
        if (spec.has(SettingSpec::PerNode)) uses.emplace_back("per node");
        if (spec.has(SettingSpec::WholeRun)) uses.emplace_back("whole run");
        const auto values =
            spec.most > 0 ? fmt::format("{:.10g} to {:.10g}", spec.least, spec.most) : join(spec.choices);
        page += fmt::format("| `--{}` | {} | {} | {} | {} |\n", spec.name, values, join(uses),
                            spec.condition.needs, helpOf(spec));
    }
    page += "\n## Tests\n\n| `--test` | Measures | As with |\n|---|---|---|\n";
    for (const auto& test : testCatalogue())
        page += fmt::format("| `{}` | {} | {} |\n", test.name, test.title, test.reference);
    page += "\n## Presets\n\n| `--preset` | Name in the window | Measures |\n|---|---|---|\n";
    for (const auto& preset : presetTable())
        page += fmt::format("| `{}` | {} | {} |\n", preset.name, preset.title, preset.help);
    return page;
}

} // namespace

std::function<Exit()> generateCommand(CLI::App& app) {
    const auto* what =
        app.group("")->add_option("WHAT")->required()->check(CLI::IsMember({"man", "bash", "settings"}));
    return [what, &program = *app.get_parent()] {
        const auto wanted = what->as<std::string>();
        if (wanted == "man") fmt::print("{}", manPage(program));
        if (wanted == "bash") fmt::print("{}", bashCompletion(program));
        if (wanted == "settings") fmt::print("{}", settingsPage());
        return Exit::Done;
    };
}

} // namespace rdmascope
