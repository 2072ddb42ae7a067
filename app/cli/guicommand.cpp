#include "app/cli/commands.h"

#include "app/cli/runfiles.h"

#include <unistd.h>
#include <CLI/CLI.hpp>

namespace rdmascope {

void execWindow(const std::vector<std::string>& arguments) {
    auto words = arguments;
    words.insert(words.begin(),
                 std::filesystem::read_symlink("/proc/self/exe").replace_filename("rdmascope-gui"));
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    execv(pointers[0], pointers.data());
}

std::function<Exit()> guiCommand(CLI::App& app) {
    const auto files = std::make_shared<std::vector<std::string>>();
    app.add_option("FILE", *files, "Runs, other tools' output, or a plan")->type_name("");
    const auto* tryIt = app.add_flag("--try")->description("Measure this machine at once");
    return [=]() -> Exit {
        if (!std::getenv("DISPLAY") && !std::getenv("WAYLAND_DISPLAY") && !std::getenv("QT_QPA_PLATFORM"))
            throw Error(FailureKind::Usage, "There is no display to open the window on.",
                        "\"rdmascope run\" measures without one.");
        *files = filesNamed(*files);
        if (*tryIt) files->push_back("--try");
        execWindow(*files);
        throw Error(FailureKind::System, "The window, rdmascope-gui, is not installed beside this program.",
                    "\"rdmascope run\" measures without it.");
    };
}

} // namespace rdmascope
