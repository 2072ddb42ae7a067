#include "app/gui/theme/tables.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QPainter>
#include <QTableView>

#include <algorithm>

namespace rdmascope {

namespace {

class TableWithPlaceholder : public QTableView {
protected:
    void paintEvent(QPaintEvent* event) override {
        if (model()->rowCount() != 0) return QTableView::paintEvent(event);
        QPainter painter(viewport());
        painter.setPen(palette().placeholderText().color());
        painter.drawText(viewport()->rect(), Qt::AlignCenter, property("placeholder").toString());
    }

    void rowsInserted(const QModelIndex& parent, int first, int last) override {
        QTableView::rowsInserted(parent, first, last);
        viewport()->update();
    }
};

} // namespace

QTableView* makeTable(const QString& accessibleName, const QString& placeholder) {
    auto* table = new TableWithPlaceholder;
    setPlaceholder(*table, placeholder);
    table->setAccessibleName(accessibleName);
    table->setFrameShape(QFrame::NoFrame);
    table->setShowGrid(false);
    table->setWordWrap(false);
    table->setAlternatingRowColors(true);
    table->setTabKeyNavigation(false);
    table->setSelectionBehavior(QAbstractItemView::SelectRows);
    table->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table->setIconSize({10, 10});
    table->verticalHeader()->hide();
    table->verticalHeader()->setMinimumSectionSize(1);
    table->verticalHeader()->setDefaultSectionSize(table->fontMetrics().height() + 7);
    table->horizontalHeader()->setHighlightSections(false);
    table->horizontalHeader()->setStretchLastSection(true);
    table->horizontalHeader()->setResizeContentsPrecision(40);
    table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);

    auto* copy = table->addAction("&Copy rows", QKeySequence::Copy, [table] {
        QGuiApplication::clipboard()->setText(selectedRowsAsText(*table));
    });
    copy->setShortcutContext(Qt::WidgetShortcut);
    table->setContextMenuPolicy(Qt::ActionsContextMenu);
    return table;
}

void setPlaceholder(QTableView& table, const QString& placeholder) {
    table.setProperty("placeholder", placeholder);
    table.viewport()->update();
}

QString pastableCell(const QString& text) {
    const auto cell = text.simplified();
    return !cell.isEmpty() && QStringLiteral("=+-@\"").contains(cell.front()) ? "'" + cell : cell;
}

QString selectedRowsAsText(const QTableView& table) {
    const auto* model = table.model();
    const auto line = [&](auto cellAt) {
        QStringList cells;
        for (int column = 0; column < model->columnCount(); ++column)
            if (!table.isColumnHidden(column)) cells << pastableCell(cellAt(column).toString());
        return cells.join('\t') + '\n';
    };
    auto text = line([&](int column) { return model->headerData(column, Qt::Horizontal); });
    auto rows = table.selectionModel()->selectedRows();
    std::ranges::sort(rows, {}, &QModelIndex::row);
    for (const auto& row : rows) text += line([&](int column) { return row.siblingAtColumn(column).data(); });
    return text;
}

} // namespace rdmascope
