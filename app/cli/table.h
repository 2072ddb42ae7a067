// Aligned tables for the terminal.
#pragma once

#include "core/base/printable.h"
#include "core/report/document.h"

#include <string>
#include <vector>

namespace rdmascope {

using TableRow = std::vector<std::string>;

// The first row is the header. The first `textColumns` are aligned left and the rest right. A column that
// is empty below its header is left out. Each cell is made printable.
//
// A table that is too wide loses the columns headed as in `lessNeeded`, in that order. Then its text wraps.
// Then it is printed in parts, each with the first column.
std::string formatTable(std::vector<TableRow> rows, std::size_t textColumns = 0,
                        const std::vector<std::string>& lessNeeded = {});
std::string formatTable(const block::Table& table, const std::vector<std::string>& lessNeeded = {});

} // namespace rdmascope
