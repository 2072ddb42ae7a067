// What compare, bisect and report share. These throw Error.
#pragma once

#include "core/compare/comparison.h"
#include "core/store/approval.h"

namespace CLI { // NOLINT(readability-identifier-naming): the library's name
class App;
}

namespace rdmascope {

// --baseline and --tolerance.
void addComparingOptions(CLI::App& app, bool& withBaseline, std::string& tolerance);

struct NamedRuns {
    std::vector<std::string> files;
    std::vector<std::shared_ptr<const Run>> runs;
};

// They make two sides or more. The baseline of the first one's plan comes before them where it is wanted, or
// where there would be only one side.
NamedRuns openToCompare(const std::vector<std::string>& names, bool withBaseline = false);

std::vector<Approval> approvalsIn(const std::vector<std::shared_ptr<const Run>>& runs);

} // namespace rdmascope
