#include "app/cli/comparing.h"

#include "app/cli/console.h"
#include "app/cli/planoptions.h"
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

Run measureAgain(const Plan& plan, const std::string& name, const std::filesystem::path& file) {
    announceCode(plan);
    return measure({.plan = plan, .file = file, .annotation = {.name = name}});
}

void printBlockTable(const block::Table& table) {
    if (table.rows.empty()) return;
    std::vector<TableRow> rows(1);
    for (const auto& name : table.header) rows.front().push_back(printable(name));
    for (const auto& cells : table.rows) {
        auto& row = rows.emplace_back();
        for (const auto& cell : cells) row.push_back(printable(cell.text));
    }
    fmt::print("{}", formatTable(rows, std::min(table.textColumns, table.header.size())));
}

} // namespace rdmascope
