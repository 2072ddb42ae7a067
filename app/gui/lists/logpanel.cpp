#include "app/gui/lists/logpanel.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/tables.h"
#include "app/gui/theme/theme.h"

#include <QScrollBar>
#include <QTableView>
#include <QVBoxLayout>

namespace rdmascope {

void LogModel::setRun(const ShownRun* run) {
    if (const auto id = run ? run->id : RunId::None; std::exchange(m_id, id) != id) {
        beginResetModel();
        m_lines.clear();
        endResetModel();
    }
    if (!run || run->snapshot->run.log.size() <= m_lines.size()) return;
    const auto& log = run->snapshot->run.log;
    beginInsertRows({}, rowCount(), static_cast<int>(log.size()) - 1);
    m_lines.insert(m_lines.end(), log.begin() + rowCount(), log.end());
    endInsertRows();
}

int LogModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_lines.size());
}

int LogModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : 3;
}

QVariant LogModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole) return {};
    return QStringList{"Time", "Node", "Message"}.value(section);
}

QVariant LogModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto& line = m_lines[index.row()];
    if (role == Qt::ForegroundRole && index.column() < 2) return colours().muted;
    if (role == Qt::ToolTipRole && index.column() == 2) return plainToolTip(qt(line.text));
    if (role != Qt::DisplayRole) return {};
    if (index.column() == 0) return QString::number(line.at.count(), 'f', 2) + " s";
    return qt(index.column() == 1 ? line.node : line.text).replace('\n', ' ');
}

LogPanel::LogPanel(ViewState& view)
    : ViewPage(view),
      m_model(new LogModel(this)),
      m_table(makeTable("Log", "Nothing was logged. What the nodes and MPI print appears here.")) {
    m_table->setModel(m_model);
    m_table->setColumnWidth(0, 70);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_table);
}

void LogPanel::refresh() {
    const auto* bar = m_table->verticalScrollBar();
    const bool atEnd = bar->value() == bar->maximum();
    m_model->setRun(view().currentRun());
    if (atEnd) m_table->scrollToBottom();
}

} // namespace rdmascope
