// What compare and bisect share. These throw Error.
#pragma once

#include "core/import/open.h"
#include "core/report/document.h"

namespace rdmascope {

Comparison compareRuns(const std::vector<std::shared_ptr<const Run>>& runs);
Run measureAgain(const Plan& plan, const std::string& name, const std::filesystem::path& file);
void printBlockTable(const block::Table& table);

} // namespace rdmascope
