// rdmascope compare: two runs or more, or the variants of one, against a baseline.
#pragma once

#include "app/cli/command.h"
#include "core/report/document.h"

namespace rdmascope {

std::function<Exit()> compareCommand(CLI::App& app);

// Shared with bisect and report. These throw Error.
std::vector<std::shared_ptr<const Run>> openRuns(const std::vector<std::string>& files);
Comparison compareRuns(const std::vector<std::shared_ptr<const Run>>& runs);
Run measureAgain(const Plan& plan, const std::string& name, const std::filesystem::path& file);
void printBlockTable(const block::Table& table);

} // namespace rdmascope
