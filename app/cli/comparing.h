// What compare and bisect share. These throw Error.
#pragma once

#include "app/cli/table.h"
#include "core/import/open.h"
#include "core/report/document.h"
#include "core/store/approval.h"

namespace rdmascope {

Comparison compareRuns(const std::vector<std::shared_ptr<const Run>>& runs);
std::vector<Approval> approvalsIn(const std::vector<std::shared_ptr<const Run>>& runs);
std::vector<TableRow> rowsOf(const block::Table& table); // with its header
void printBlockTable(const block::Table& table);

} // namespace rdmascope
