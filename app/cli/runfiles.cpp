#include "app/cli/runfiles.h"

#include "core/history/baseline.h"

namespace rdmascope {

std::string shortNameOf(std::size_t age) {
    return age == 0 ? "last" : "last~" + std::to_string(age);
}

std::string fileNamed(const std::string& name) {
    const bool isShortName = name == "last" || name.starts_with("last~");
    if (std::error_code ignored; !isShortName || std::filesystem::is_regular_file(name, ignored)) return name;
    std::size_t age = 0;
    for (const auto& run : listLibrary())
        if (run.isOurs && shortNameOf(age++) == name) return run.file;
    if (age == 0)
        throw Error(FailureKind::Usage, "The library has no run yet.", "Make one with `rdmascope run`.");
    throw Error(FailureKind::Usage, "The library has no run " + name + ".",
                "`rdmascope list` shows those that it has.");
}

std::vector<std::string> filesNamed(const std::vector<std::string>& names) {
    std::vector<std::string> files;
    files.reserve(names.size());
    for (const auto& name : names) files.push_back(fileNamed(name));
    return files;
}

std::string baselineFileFor(const Run& run) {
    if (const auto baseline = baselineOf(run.plan); baseline && !run.isImported()) return baseline->file;
    throw Error(FailureKind::Usage, "There is nothing to compare this run with: its plan has no baseline.",
                "Set one with `rdmascope baseline FILE`, name a second file, or measure with --vary.");
}

} // namespace rdmascope
