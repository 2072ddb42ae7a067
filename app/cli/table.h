// Aligned tables for the terminal.
#pragma once

#include <string>
#include <vector>

namespace rdmascope {

using TableRow = std::vector<std::string>;

// The first row is the header. The first `textColumns` are aligned left and the rest right. A column that
// is empty below its header is left out.
std::string formatTable(const std::vector<TableRow>& rows, std::size_t textColumns = 0);

// Text from a node or a file, without the control characters that a terminal would obey.
std::string printable(std::string_view text);

} // namespace rdmascope
