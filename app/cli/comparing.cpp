#include "app/cli/comparing.h"

#include "app/cli/runfiles.h"
#include "core/analysis/wording.h"
#include "core/import/open.h"

#include <CLI/CLI.hpp>

namespace rdmascope {

void addComparingOptions(CLI::App& app, bool& withBaseline, std::string& tolerance) {
    app.add_flag("--baseline", withBaseline, "Compare with the baseline of the run's plan");
    app.add_option("--tolerance", tolerance,
                   "The least change that counts, such as 10%. Default: " + formatShare(usualTolerance))
        ->type_name("PERCENT");
}

NamedRuns openToCompare(const std::vector<std::string>& names, bool withBaseline) {
    NamedRuns named{filesNamed(names)};
    named.runs = openRuns(named.files);
    if (withBaseline || sidesOf(pointersTo(named.runs)).size() < 2) {
        named.files.insert(named.files.begin(), baselineFileFor(*named.runs.front()));
        named.runs.insert(named.runs.begin(), openRuns({named.files.front()}).front());
    }
    return named;
}

std::vector<Approval> approvalsIn(const std::vector<std::shared_ptr<const Run>>& runs) {
    std::vector<Approval> approvals;
    for (const auto& run : runs) std::ranges::move(approvalsIn(*run), std::back_inserter(approvals));
    return approvals;
}

} // namespace rdmascope
