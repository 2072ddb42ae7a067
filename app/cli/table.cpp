#include "app/cli/table.h"

#include <algorithm>

namespace rdmascope {
namespace {

std::size_t charactersIn(std::string_view text) {
    return std::ranges::count_if(
        text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; });
}

} // namespace

std::string formatTable(std::vector<TableRow> rows, std::size_t textColumns) {
    for (auto& row : rows)
        for (auto& cell : row) cell = printableLine(cell);

    std::vector<std::size_t> widths;
    for (std::size_t row = 1; row < rows.size(); ++row) {
        widths.resize(std::max(widths.size(), rows[row].size()));
        for (std::size_t column = 0; column < rows[row].size(); ++column)
            widths[column] = std::max(widths[column], charactersIn(rows[row][column]));
    }
    for (std::size_t column = 0; column < widths.size() && column < rows[0].size(); ++column)
        if (widths[column] > 0) widths[column] = std::max(widths[column], charactersIn(rows[0][column]));

    std::string table;
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < std::min(row.size(), widths.size()); ++column) {
            if (widths[column] == 0) continue;
            const std::string padding(widths[column] - charactersIn(row[column]), ' ');
            line += "  " + (column < textColumns ? row[column] + padding : padding + row[column]);
        }
        table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
    return table;
}

} // namespace rdmascope
