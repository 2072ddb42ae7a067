// How the runs read as a table.
#include "app/gui/state/runsmodel.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/base/text.h"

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

QColor colourOfOutcome(const StoredRun& run) {
    const auto result = run.digest ? run.digest->result : RunResult::None;
    if (run.status == Status::Failed || result == RunResult::Fail) return colours().error;
    if (result == RunResult::Pass) return colours().good;
    if (run.status == Status::Partial) return colours().warning;
    return run.status == Status::Running ? colours().accent : colours().muted;
}

} // namespace

QString RunsModel::cellOf(const Entry& entry, int column) const {
    const auto& run = entry.stored;
    switch (column) {
    case Name:
        return entry.name();
    case Started:
        return startOf(run).toString("yyyy-MM-dd HH:mm");
    case Outcome:
        if (entry.loading) return "opening…";
        return isBaseline(run) ? "baseline" : qt(run.resultText());
    case Latency:
        return qt(run.latencyText());
    case Bandwidth:
        return qt(run.bandwidthText(m_unit));
    case Nodes:
        return fewNodes(run.nodes);
    case Tests:
        return qt(join(run.tests));
    case Tags:
        return qt(join(run.annotation.tags));
    default:
        return qt(run.annotation.notes);
    }
}

QVariant RunsModel::sortKeyOf(const Entry& entry, int column) const {
    const auto& run = entry.stored;
    if (column == Latency) return run.digest && run.digest->latency ? run.digest->latency->count() : 0.0;
    if (column == Bandwidth)
        return run.digest && run.digest->bandwidth ? run.digest->bandwidth->bytesPerSecond : 0.0;
    if (column != Started) return cellOf(entry, column).toLower();
    // Other tools' files have no date, and stand with the newest.
    return (run.startedAt.empty() ? "~" : qt(run.startedAt)) +
           QString::number(static_cast<int>(entry.id)).rightJustified(9, '0');
}

QString RunsModel::Entry::name() const {
    return qt(stored.title());
}

QString RunsModel::Entry::startTime() const {
    const auto start = startOf(stored);
    return start.toString(start.date() == QDate::currentDate() ? "HH:mm:ss" : "d MMM HH:mm:ss");
}

int RunsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_entries.size());
}

int RunsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant RunsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    constexpr std::array titles{"Name (tick to overlay)",
                                "Started",
                                "Result",
                                "Latency",
                                "Bandwidth",
                                "Nodes",
                                "Tests",
                                "Tags",
                                "Notes"};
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
        return cellOf(run, index.column()).replace('\n', ' ');
    case Qt::EditRole:
        return cellOf(run, index.column());
    case Qt::ToolTipRole:
        if (first) return plainToolTip((run.name() + "\n" + qt(run.stored.file.string())).trimmed());
        if (index.column() == Outcome && run.stored.digest)
            return plainToolTip(qt(run.stored.digest->headline));
        return plainToolTip(cellOf(run, index.column()));
    case sortRole:
        return sortKeyOf(run, index.column());
    case Qt::CheckStateRole:
        return first ? QVariant(run.ticked ? Qt::Checked : Qt::Unchecked) : QVariant();
    case Qt::DecorationRole: {
        if (!first) return {};
        if (!isShown(run) || !run.snapshot) return QColor(Qt::transparent);
        const auto entries = shownEntries();
        return colours().series(static_cast<int>(std::ranges::find(entries, &run) - entries.begin()));
    }
    case Qt::ForegroundRole:
        return index.column() == Outcome ? colourOfOutcome(run.stored) : QVariant();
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
