#include "app/cli/comparing.h"

#include "app/cli/table.h"

#include <fmt/format.h>

namespace rdmascope {

Comparison compareRuns(const std::vector<std::shared_ptr<const Run>>& runs) {
    auto sides = sidesOf(pointersTo(runs));
    if (sides.size() < 2)
        throw Error(FailureKind::Usage, "This run has no variants to compare.",
                    "Name a second file, or measure with --vary.");
    return compare(std::move(sides));
}

std::vector<Approval> approvalsIn(const std::vector<std::shared_ptr<const Run>>& runs) {
    std::vector<Approval> approvals;
    for (const auto& run : runs) std::ranges::move(approvalsIn(*run), std::back_inserter(approvals));
    return approvals;
}

std::vector<TableRow> rowsOf(const block::Table& table) {
    std::vector<TableRow> rows{table.header};
    for (const auto& cells : table.rows) {
        auto& row = rows.emplace_back();
        for (const auto& cell : cells) row.push_back(cell.text);
    }
    return rows;
}

void printBlockTable(const block::Table& table) {
    if (table.rows.empty()) return;
    fmt::print("{}", formatTable(rowsOf(table), std::min(table.textColumns, table.header.size())));
}

} // namespace rdmascope
