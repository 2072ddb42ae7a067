// The table of launchers.
#include "core/launch/launcher.h"

#include "core/launch/slurm/slurmlauncher.h"
#include "core/launch/ssh/libsshlauncher.h"
#include "core/launch/ssh/opensshlauncher.h"

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

struct LauncherRow {
    LauncherId id;
    std::unique_ptr<Launcher> (*make)(Loop& loop, Prompter& prompter, const Settings& site);
};

constexpr auto launcherTable = std::to_array<LauncherRow>({
    {LauncherId::Libssh, makeLibsshLauncher},
    {LauncherId::Ssh, makeOpensshLauncher},
    {LauncherId::Slurm, makeSlurmLauncher},
});

static_assert(std::ranges::is_permutation(launcherTable, everyValueOf<LauncherId>(), {}, &LauncherRow::id),
              "Each LauncherId needs one row.");

} // namespace

std::unique_ptr<Launcher> makeLauncher(Loop& loop, Prompter& prompter, const Settings& site) {
    return std::ranges::find(launcherTable, site[key::launcher], &LauncherRow::id)
        ->make(loop, prompter, site);
}

} // namespace rdmascope
