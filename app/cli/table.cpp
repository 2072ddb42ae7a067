#include "app/cli/table.h"

#include "app/cli/wrapping.h"
#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

constexpr std::size_t columnGap = 2;
constexpr std::size_t narrowestProse = 16;

struct TableColumn {
    std::size_t index = 0;
    std::size_t width = 0;
    bool isText = false;
    bool canWrap = false;
};

using TableColumns = std::vector<TableColumn>;

std::size_t widthOfAll(const TableColumns& columns) {
    std::size_t width = 0;
    for (const auto& column : columns) width += columnGap + column.width;
    return width;
}

TableColumns filledColumnsOf(const std::vector<TableRow>& rows, std::size_t textColumns) {
    TableColumns columns;
    for (std::size_t index = 0; index < rows.front().size(); ++index) {
        TableColumn column{.index = index, .isText = index < textColumns};
        for (std::size_t row = 1; row < rows.size(); ++row)
            column.width = std::max(column.width, charactersIn(rows[row][index]));
        if (column.width == 0) continue;
        column.width = std::max(column.width, charactersIn(rows.front()[index]));
        column.canWrap = column.isText && column.width > narrowestProse;
        columns.push_back(column);
    }
    return columns;
}

// The widest text gives way first, but no word is broken.
void narrowToFit(TableColumns& columns, const std::vector<TableRow>& rows, std::size_t width) {
    std::vector<std::size_t> least(rows.front().size(), narrowestProse);
    for (const auto& row : rows)
        for (const auto& column : columns)
            for (const auto& word : split(row[column.index]))
                least[column.index] = std::max(least[column.index], charactersIn(word));
    const auto slack = [&](const TableColumn& column) {
        return column.canWrap && column.width > least[column.index] ? column.width : 0;
    };
    while (widthOfAll(columns) > width) {
        auto& widest = *std::ranges::max_element(columns, {}, slack);
        if (slack(widest) == 0) return;
        --widest.width;
    }
}

std::string formatRow(const TableRow& row, const TableColumns& columns) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 1;
    for (const auto& column : columns) {
        const auto& text = row[column.index];
        cells.push_back(charactersIn(text) > column.width ? split(wrapped(text, "", 0, column.width), "\n")
                                                          : std::vector{text});
        height = std::max(height, cells.back().size());
    }
    std::string lines;
    for (std::size_t part = 0; part < height; ++part) {
        std::string line;
        for (std::size_t place = 0; place < columns.size(); ++place) {
            const auto& column = columns[place];
            const auto text = part < cells[place].size() ? cells[place][part] : "";
            const std::string padding(column.width - std::min(column.width, charactersIn(text)), ' ');
            line.append(columnGap, ' ').append(column.isText ? text + padding : padding + text);
        }
        lines.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
    }
    return lines;
}

} // namespace

std::string formatTable(std::vector<TableRow> rows, std::size_t textColumns,
                        const std::vector<std::string>& lessNeeded) {
    for (auto& row : rows) {
        row.resize(rows.front().size());
        for (auto& cell : row) cell = printableLine(cell);
    }
    auto columns = filledColumnsOf(rows, textColumns);
    if (columns.empty()) return "";
    const auto width = widthOf();
    for (const auto& heading : lessNeeded)
        if (widthOfAll(columns) > width)
            std::erase_if(columns,
                          [&](const TableColumn& column) { return rows.front()[column.index] == heading; });
    narrowToFit(columns, rows, width);

    std::vector<std::string> parts;
    auto next = columns.begin() + 1;
    do {
        TableColumns part{columns.front()};
        while (next != columns.end() &&
               (part.size() == 1 || widthOfAll(part) + columnGap + next->width <= width))
            part.push_back(*next++);
        auto& text = parts.emplace_back();
        for (const auto& row : rows) text += formatRow(row, part);
    } while (next != columns.end());
    return join(parts, "\n");
}

std::string formatTable(const block::Table& table, const std::vector<std::string>& lessNeeded) {
    std::vector<TableRow> rows{table.header};
    for (const auto& cells : table.rows) {
        auto& row = rows.emplace_back();
        for (const auto& cell : cells) row.push_back(cell.text);
    }
    return formatTable(std::move(rows), table.textColumns, lessNeeded);
}

} // namespace rdmascope
