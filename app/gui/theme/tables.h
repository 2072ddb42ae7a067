// The look and keys that all tables share.
#pragma once

#include <QString>

class QTableView;

namespace rdmascope {

// Whole rows are selected, and Ctrl+C copies them. The placeholder is shown while there are none.
QTableView* makeTable(const QString& accessibleName, const QString& placeholder);

// With the headings, separated by tabs. No cell is a formula to a spreadsheet.
QString selectedRowsAsText(const QTableView& table);

} // namespace rdmascope
