#include "agents/probe/probe.h"

#include "agents/probe/sysfs.h"
#include "core/base/text.h"

#include <unistd.h>

namespace rdmascope {
namespace {

bool isReferenceProgram(std::string_view name) {
    const bool perftest = name.starts_with("ib_") && (name.ends_with("_lat") || name.ends_with("_bw"));
    return perftest || name.starts_with("osu_");
}

} // namespace

std::map<std::string, std::string> findReferencePrograms(std::string_view searchPath) {
    std::map<std::string, std::string> programs;
    const auto addFrom = [&](const sysfs::Path& folder) {
        for (const auto& name : sysfs::names(folder))
            if (isReferenceProgram(name) && access((folder / name).c_str(), X_OK) == 0)
                programs.emplace(name, folder / name);
    };
    const auto folders = split(searchPath, ":");
    for (const auto& folder : folders) addFrom(folder);
    for (const sysfs::Path folder : folders)
        for (const auto* kind : {"pt2pt", "one-sided", "collective"})
            addFrom((folder / "../libexec/osu-micro-benchmarks/mpi" / kind).lexically_normal());
    return programs;
}

} // namespace rdmascope
