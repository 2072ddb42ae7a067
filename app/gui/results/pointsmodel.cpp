#include "app/gui/results/pointsmodel.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/path.h"
#include "core/analysis/pointcolumns.h"
#include "core/analysis/wording.h"
#include "core/transport/transport.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

// The figures stand between these and the definition.
constexpr int runColumn = 0;
constexpr int seriesColumn = 1;
constexpr int firstFigureColumn = 2;

int definitionColumn() {
    return firstFigureColumn + static_cast<int>(pointColumns().size());
}

const PointColumn* figureColumnAt(int column) {
    if (column < firstFigureColumn || column >= definitionColumn()) return nullptr;
    return &pointColumns()[column - firstFigureColumn];
}

QString figureText(const PointColumn& column, const Series& series, const Point& point, RateUnit unit) {
    auto text = qt(column.format(point, unit));
    if (text.isEmpty()) return text;
    if (column.isMeasurement() && point.hasFewSamples()) text += " *";
    return column.isOsu ? qt(referenceProgram(series.step)) + " " + text : text;
}

QString seriesCellText(const Run& run, const Series& series, std::optional<std::size_t> earlierAttempt) {
    auto text = qt(seriesLabel(run, series));
    if (earlierAttempt) text.prepend(QString("Earlier attempt %1 · ").arg(*earlierAttempt + 1));
    if (!series.interruptions.empty()) text += " · interrupted";
    return text;
}

} // namespace

void PointsModel::setRuns(std::vector<ShownRun> runs, RateUnit unit) {
    const auto same = [](const ShownRun& a, const ShownRun& b) {
        return a.snapshot == b.snapshot && a.name == b.name;
    };
    if (unit == m_wanted.unit && std::ranges::equal(runs, m_wanted.runs, same)) return;
    m_wanted = {.runs = std::move(runs), .unit = unit};
    relist();
}

void PointsModel::sort(int column, Qt::SortOrder order) {
    m_sortColumn = column;
    m_sortOrder = order;
    relist();
}

void PointsModel::relist() {
    m_jobs.replace([wanted = m_wanted, column = m_sortColumn,
                    order = m_sortOrder] { return listRows(wanted, column, order); },
                   [this](Content content) { adopt(std::move(content)); });
}

PointsModel::Content PointsModel::listRows(Content content, int sortColumn, Qt::SortOrder order) {
    for (std::size_t run = 0; run < content.runs.size(); ++run)
        for (const auto index : content.runs[run].snapshot->run.seriesIds()) {
            const auto& series = content.runs[run].snapshot->run.series[index];
            for (const auto& point : series.points) content.rows.push_back({run, index, &point});
            for (std::size_t attempt = 0; attempt < series.earlierAttempts.size(); ++attempt)
                for (const auto& point : series.earlierAttempts[attempt].points)
                    content.rows.push_back({run, index, &point, attempt});
        }
    content.hasFewSamples =
        std::ranges::any_of(content.rows, [](const Row& row) { return row.point->hasFewSamples(); });
    content.used.assign(definitionColumn() + 1, true);
    content.used[runColumn] = content.runs.size() > 1;
    for (int column = firstFigureColumn; column < definitionColumn(); ++column)
        content.used[column] = std::ranges::any_of(content.rows, [&](const Row& row) {
            return figureColumnAt(column)->valueOf(*row.point).has_value();
        });

    const bool descending = order == Qt::DescendingOrder;
    if (const auto* figure = figureColumnAt(sortColumn)) {
        const double direction = descending ? -1 : 1;
        std::vector<std::pair<double, Row>> keyed; // rows without the figure go last either way
        keyed.reserve(content.rows.size());
        for (const auto& row : content.rows) {
            const auto value = figure->valueOf(*row.point);
            keyed.emplace_back(value ? direction * *value : HUGE_VAL, row);
        }
        std::ranges::stable_sort(keyed, {}, &std::pair<double, Row>::first);
        std::ranges::transform(keyed, content.rows.begin(), &std::pair<double, Row>::second);
    } else if (descending && sortColumn >= 0) {
        std::ranges::reverse(content.rows);
    }
    return content;
}

// Without a reset, so that a table that grows during a run keeps its scroll position.
void PointsModel::adopt(Content content) {
    const int before = rowCount();
    const int after = static_cast<int>(content.rows.size());
    if (after > before) beginInsertRows({}, before, after - 1);
    if (after < before) beginRemoveRows({}, after, before - 1);
    m_content = std::move(content);
    if (after > before) endInsertRows();
    if (after < before) endRemoveRows();
    if (after > 0) emit dataChanged(index(0, 0), index(after - 1, definitionColumn()));
    emit filled();
}

int PointsModel::find(RunId run, SeriesId series, Bytes size) const {
    const auto found = std::ranges::find_if(m_content.rows, [&](const Row& each) {
        return each.series == series && !each.earlierAttempt && each.point->bytes == size &&
               m_content.runs[each.run].id == run;
    });
    return found == m_content.rows.end() ? -1 : static_cast<int>(found - m_content.rows.begin());
}

int PointsModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(m_content.rows.size());
}

int PointsModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : definitionColumn() + 1;
}

QVariant PointsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const auto* figure = figureColumnAt(section);
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole && section > seriesColumn)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role != Qt::DisplayRole) return {};
    if (figure) return qt(figure->title);
    if (section == runColumn) return "Run";
    return section == seriesColumn ? "Series" : "Definition";
}

QVariant PointsModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const auto& [runIndex, seriesIndex, point, earlierAttempt] = row(index.row());
    const auto& shown = m_content.runs[runIndex];
    const auto& run = shown.snapshot->run;
    const auto& present = run.series[seriesIndex];
    const auto& series = earlierAttempt ? present.earlierAttempts[*earlierAttempt] : present;
    const auto* figure = figureColumnAt(index.column());
    switch (role) {
    case Qt::DisplayRole:
        if (figure) return figureText(*figure, series, *point, m_content.unit);
        if (index.column() == runColumn) return shown.name;
        if (index.column() == seriesColumn) return seriesCellText(run, series, earlierAttempt);
        return isUnidentified(series) ? "not known" : qt(series.definitionText());
    case Qt::ForegroundRole:
        return earlierAttempt ? colours().muted : QVariant();
    case Qt::ToolTipRole:
        if (figure && !figure->isOsu && figure->unit == ColumnUnit::Time && point->histogram.count != 0 &&
            !figure->valueOf(*point))
            return "There are too few samples for this figure.";
        if (figure && figure->isMeasurement() && point->hasFewSamples())
            return qt("This figure is from " + describeFewSamples(point->fewSamples()) + ".");
        return figure ? QVariant() : plainToolTip(index.data().toString());
    case Qt::DecorationRole:
        return index.column() == runColumn ? colours().series(shown.colour) : QVariant();
    case Qt::TextAlignmentRole:
        return headerData(index.column(), Qt::Horizontal, role);
    default:
        return {};
    }
}

} // namespace rdmascope
