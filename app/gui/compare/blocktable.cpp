#include "app/gui/compare/blocktable.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/report/results.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>

#include <numeric>

namespace rdmascope {

QColor colourOf(block::Mark mark, const Colours& theme) {
    return std::array{theme.text, theme.muted, theme.good, theme.warning, theme.error}.at(
        static_cast<std::size_t>(mark));
}

Tone toneOf(block::Mark mark) {
    if (mark == block::Mark::Bad) return Tone::Error;
    if (mark == block::Mark::Warning) return Tone::Warning;
    return mark == block::Mark::Good ? Tone::Good : Tone::Info;
}

BlockTable::BlockTable(const QString& name, QWidget* parent) : QTableWidget(parent) {
    setAccessibleName(name);
    setEditTriggers(NoEditTriggers);
    setSelectionBehavior(SelectRows);
    setTabKeyNavigation(false);
    setShowGrid(false);
    setFrameShape(NoFrame);
    setAlternatingRowColors(true);
    verticalHeader()->hide();
    horizontalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    horizontalHeader()->setStretchLastSection(true);
    horizontalHeader()->setHighlightSections(false);
}

void BlockTable::setTable(block::Table table) {
    constexpr std::size_t mostRows = 500;
    m_table = std::move(table);
    m_table.rows.resize(std::min(m_table.rows.size(), mostRows));
    fill();
}

void BlockTable::fill() {
    clear();
    setColumnCount(static_cast<int>(m_table.header.size()));
    setRowCount(static_cast<int>(m_table.rows.size()));
    for (int column = 0; column < columnCount(); ++column) {
        const auto itemOf = [&](const std::string& text) {
            auto* made = new QTableWidgetItem(qt(text));
            made->setTextAlignment(
                Qt::AlignVCenter |
                (static_cast<std::size_t>(column) < m_table.textColumns ? Qt::AlignLeft : Qt::AlignRight));
            made->setToolTip(plainToolTip(qt(text)));
            return made;
        };
        setHorizontalHeaderItem(column, itemOf(m_table.header[column]));
        for (int row = 0; row < rowCount(); ++row) {
            const auto& cell = m_table.rows[row].at(column);
            setItem(row, column, itemOf(cell.text));
            if (cell.mark != block::Mark::Plain)
                item(row, column)->setForeground(colourOf(cell.mark, colours()));
        }
    }
    shareWidth();
}

// Each column has room for its heading and a short text. The rest is shared by the length of their texts,
// though one long value does not take the room of all the others.
void BlockTable::shareWidth() {
    constexpr std::size_t longest = 20;
    constexpr int rowPadding = 6;
    std::vector<std::size_t> lengths(m_table.header.size(), 1);
    for (const auto& row : m_table.rows)
        for (std::size_t column = 0; column < lengths.size(); ++column)
            lengths[column] = std::clamp(row[column].text.size(), lengths[column], longest);
    const auto total = std::accumulate(lengths.begin(), lengths.end(), std::size_t{0});
    const auto leastWidthOf = [this](int column) {
        constexpr int shortText = 90;
        return std::max(horizontalHeader()->sectionSizeHint(column),
                        std::min(sizeHintForColumn(column) + 4, shortText));
    };
    int spare = viewport()->width();
    for (int column = 0; column < columnCount(); ++column) spare -= leastWidthOf(column);
    for (int column = 0; column < columnCount(); ++column)
        setColumnWidth(column,
                       leastWidthOf(column) + static_cast<int>(std::max(spare, 0) * lengths[column] / total));
    for (int row = 0; row < rowCount(); ++row) setRowHeight(row, sizeHintForRow(row) + rowPadding);
}

void BlockTable::changeEvent(QEvent* event) {
    QTableWidget::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) fill();
}

void BlockTable::resizeEvent(QResizeEvent* event) {
    QTableWidget::resizeEvent(event);
    shareWidth();
}

void BlockTable::keyPressEvent(QKeyEvent* event) {
    if (!event->matches(QKeySequence::Copy)) return QTableWidget::keyPressEvent(event);
    QStringList lines;
    for (const auto& index : selectionModel()->selectedRows()) {
        QStringList cells;
        for (const auto& cell : m_table.rows.at(index.row())) cells << qt(csvCell(cell.text));
        lines << cells.join('\t');
    }
    QGuiApplication::clipboard()->setText(lines.join('\n'));
}

} // namespace rdmascope
