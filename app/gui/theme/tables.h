// The look and keys that all tables share.
#pragma once

#include <QString>

class QTableView;

namespace rdmascope {

// Whole rows are selected, and Ctrl+C copies them. The placeholder is shown while there are none.
QTableView* makeTable(const QString& accessibleName, const QString& placeholder);
void setPlaceholder(QTableView& table, const QString& placeholder);

// One line, without tabs, and no formula to a spreadsheet.
QString pastableCell(const QString& text);

// With the headings, separated by tabs.
QString selectedRowsAsText(const QTableView& table);

} // namespace rdmascope
