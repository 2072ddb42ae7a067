// How the runs read as a table.
#include "app/gui/state/runsmodel.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/base/text.h"
#include "core/store/journal.h"

#include <QDateTime>

namespace rdmascope {
namespace {

QDateTime startOf(const StoredRun& run) {
    return QDateTime::fromString(qt(run.startedAt), Qt::ISODate).toLocalTime();
}

QString fewNodes(const std::vector<std::string>& nodes) {
    if (nodes.size() <= 3) return qt(join(nodes));
    return qt(nodes.front() + " … " + nodes.back() + " (" + formatCount(nodes.size()) + ")");
}

QString cellOfRun(const RunsModel::Entry& entry, int column) {
    const auto& run = entry.stored;
    switch (column) {
    case RunsModel::Name:
        return entry.name();
    case RunsModel::Started:
        return startOf(run).toString("yyyy-MM-dd HH:mm");
    case RunsModel::Nodes:
        return fewNodes(run.nodes);
    case RunsModel::Tests:
        return qt(join(run.tests));
    case RunsModel::Outcome:
        return entry.loading ? "opening…" : qt(nameOf(run.status));
    case RunsModel::Tags:
        return qt(join(run.annotation.tags));
    default:
        return qt(run.annotation.notes);
    }
}

QVariant colourOfOutcome(Status status) {
    if (status == Status::Failed) return colours().error;
    if (status == Status::Partial) return colours().warning;
    return status == Status::Running ? colours().accent : colours().muted;
}

} // namespace

QString RunsModel::Entry::name() const {
    if (!stored.annotation.name.empty()) return qt(stored.annotation.name);
    if (stored.file.empty()) return "Pasted results";
    if (!inLibrary()) return qt(stored.file.filename().string());
    return "Run " + startTime();
}

QString RunsModel::Entry::startTime() const {
    const auto start = startOf(stored);
    return start.toString(start.date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm:ss");
}

bool RunsModel::Entry::inLibrary() const {
    return ours && stored.file.parent_path() == runsFolder();
}

int RunsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_entries.size());
}

int RunsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RunsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array titles{
        "Name (tick to overlay)", "Started", "Nodes", "Tests", "Status", "Tags", "Notes"};
    if (orientation != Qt::Horizontal || role != Qt::DisplayRole || section < 0 || section >= ColumnCount)
        return {};
    return titles.at(section);
}

QVariant RunsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto& run = entry(index.row());
    const bool first = index.column() == Name;
    switch (role) {
    case Qt::DisplayRole:
        return cellOfRun(run, index.column()).replace('\n', ' ');
    case Qt::EditRole:
        return cellOfRun(run, index.column());
    case Qt::ToolTipRole:
        return plainToolTip(first ? (run.name() + "\n" + qt(run.stored.file.string())).trimmed()
                                  : cellOfRun(run, index.column()));
    case sortRole: // other tools' files have no date, and stand with the newest
        if (index.column() != Started) return cellOfRun(run, index.column()).toLower();
        return (run.stored.startedAt.empty() ? "~" : qt(run.stored.startedAt)) +
               QString::number(static_cast<int>(run.id)).rightJustified(9, '0');
    case Qt::CheckStateRole:
        return first ? QVariant(run.ticked ? Qt::Checked : Qt::Unchecked) : QVariant();
    case Qt::DecorationRole:
        if (!first) return {};
        return isShown(run) && run.colour ? colours().series(*run.colour) : QColor(Qt::transparent);
    case Qt::ForegroundRole:
        return index.column() == Outcome ? colourOfOutcome(run.stored.status) : QVariant();
    default:
        return {};
    }
}

Qt::ItemFlags RunsModel::flags(const QModelIndex& index) const {
    auto flags = QAbstractTableModel::flags(index);
    if (!index.isValid()) return flags;
    flags.setFlag(Qt::ItemIsUserCheckable, index.column() == Name);
    flags.setFlag(Qt::ItemIsEditable,
                  !entry(index.row()).live && (index.column() == Name || index.column() >= Tags));
    return flags;
}

bool RunsModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid()) return false;
    auto& run = m_entries[index.row()];
    if (role == Qt::CheckStateRole) {
        setTicked(run.id, value.toInt() == Qt::Checked);
        return true;
    }
    if (role != Qt::EditRole || !flags(index).testFlag(Qt::ItemIsEditable) || value == data(index, role))
        return false;
    auto annotation = run.stored.annotation;
    const auto text = value.toString().trimmed().toStdString();
    if (index.column() == Tags)
        annotation.tags = split(text, ",;");
    else
        (index.column() == Name ? annotation.name : annotation.notes) = text;
    annotate(run, annotation);
    return true;
}

} // namespace rdmascope
