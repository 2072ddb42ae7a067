// Aligned tables for the terminal.
#pragma once

#include "core/base/printable.h"

#include <string>
#include <vector>

namespace rdmascope {

using TableRow = std::vector<std::string>;

// The first row is the header. The first `textColumns` are aligned left and the rest right. A column that
// is empty below its header is left out. Each cell is made printable.
std::string formatTable(std::vector<TableRow> rows, std::size_t textColumns = 0);

} // namespace rdmascope
