#include "app/gui/results/pointsmodel.h"

#include "app/gui/charts/runplots.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/analysis/coverage.h"
#include "core/analysis/figures.h"
#include "core/analysis/path.h"
#include "core/analysis/peercommand.h"

#include <algorithm>
#include <cmath>

namespace rdmascope {
namespace {

using OptionalFigure = std::optional<double>;

struct FigureColumn {
    const char* title;
    std::optional<Quantity> quantity; // nothing for a count
    OptionalFigure (*of)(const Point& point);
    bool isOsu = false; // its cells name the program
};

template <Statistic Which>
OptionalFigure latencyFigure(const Point& point) {
    const auto latency = point.latency(Which);
    return latency ? OptionalFigure(latency->count()) : std::nullopt;
}

OptionalFigure countFigure(std::uint64_t count) {
    return count == 0 ? std::nullopt : OptionalFigure(static_cast<double>(count));
}

constexpr auto figureColumns = std::to_array<FigureColumn>({
    {"Size", Quantity::Size,
     [](const Point& point) {
         return point.sizeKnown() ? OptionalFigure(static_cast<double>(point.bytes.count)) : std::nullopt;
     }},
    {"Min", Quantity::Time, latencyFigure<Statistic::Min>},
    {"Median", Quantity::Time, latencyFigure<Statistic::Median>},
    {"Mean", Quantity::Time, latencyFigure<Statistic::Mean>},
    {"p99", Quantity::Time, latencyFigure<Statistic::P99>},
    {"p99.9", Quantity::Time, latencyFigure<Statistic::P999>},
    {"Max", Quantity::Time, latencyFigure<Statistic::Max>},
    {"Slowest rank", Quantity::Time,
     [](const Point& point) {
         return point.slowestRank() ? OptionalFigure(point.slowestRank()->count()) : std::nullopt;
     }},
    {"Bandwidth", Quantity::BitRate,
     [](const Point& point) {
         return point.rate() ? OptionalFigure(point.rate()->bytesPerSecond) : std::nullopt;
     }},
    {"OSU latency", Quantity::Time,
     [](const Point& point) {
         return point.osuLatency() ? OptionalFigure(point.osuLatency()->count()) : std::nullopt;
     },
     true},
    {"OSU bandwidth", Quantity::BitRate,
     [](const Point& point) {
         return point.osuRate() ? OptionalFigure(point.osuRate()->bytesPerSecond) : std::nullopt;
     },
     true},
    {"Messages", Quantity::PerSecond, [](const Point& point) { return point.messagesPerSecond(); }},
    {"Window", std::nullopt, [](const Point& point) { return countFigure(point.window); }},
    {"Samples", std::nullopt, [](const Point& point) { return countFigure(point.samples); }},
    {"Lost", std::nullopt, [](const Point& point) { return countFigure(point.lost); }},
});

// The figures stand between these.
constexpr int runColumn = 0;
constexpr int seriesColumn = 1;
constexpr int firstFigureColumn = 2;
constexpr int definitionColumn = firstFigureColumn + figureColumns.size();

const FigureColumn* figureColumnAt(int column) {
    return column >= firstFigureColumn && column < definitionColumn
               ? &figureColumns.at(column - firstFigureColumn)
               : nullptr;
}

QString formatFigure(const FigureColumn& column, const Point& point, RateUnit unit) {
    const auto value = column.of(point);
    if (!value) return {};
    if (!column.quantity) return qt(formatCount(std::llround(*value)));
    return formatQuantity(column.quantity == Quantity::BitRate ? quantityOf(unit) : *column.quantity, *value);
}

bool isMeasurement(const FigureColumn& column) {
    return column.quantity && column.quantity != Quantity::Size;
}

QString figureText(const FigureColumn& column, const Series& series, const Point& point, RateUnit unit) {
    auto text = formatFigure(column, point, unit);
    if (text.isEmpty()) return text;
    if (isMeasurement(column) && point.hasFewSamples()) text += " *";
    return column.isOsu ? qt(peerProgram(series.step)) + " " + text : text;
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
        for (std::size_t index = 0; const auto& series : content.runs[run].snapshot->run.series) {
            for (const auto& point : series.points) content.rows.push_back({run, index, &point});
            for (std::size_t attempt = 0; attempt < series.earlierAttempts.size(); ++attempt)
                for (const auto& point : series.earlierAttempts[attempt].points)
                    content.rows.push_back({run, index, &point, attempt});
            ++index;
        }
    content.hasFewSamples =
        std::ranges::any_of(content.rows, [](const Row& row) { return row.point->hasFewSamples(); });
    content.used.assign(definitionColumn + 1, true);
    content.used[runColumn] = content.runs.size() > 1;
    for (int column = firstFigureColumn; column < definitionColumn; ++column)
        content.used[column] = std::ranges::any_of(
            content.rows, [&](const Row& row) { return figureColumnAt(column)->of(*row.point).has_value(); });

    const bool descending = order == Qt::DescendingOrder;
    if (const auto* figure = figureColumnAt(sortColumn)) {
        std::vector<std::pair<double, Row>> keyed; // rows without the figure go last either way
        keyed.reserve(content.rows.size());
        for (const auto& row : content.rows) {
            const auto value = figure->of(*row.point);
            keyed.emplace_back(!value ? HUGE_VAL : descending ? -*value : *value, row);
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
    if (after > 0) emit dataChanged(index(0, 0), index(after - 1, definitionColumn));
    emit filled();
}

int PointsModel::find(RunId run, std::size_t series, Bytes size) const {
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
    return parent.isValid() ? 0 : definitionColumn + 1;
}

QVariant PointsModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const auto* figure = figureColumnAt(section);
    if (orientation != Qt::Horizontal) return {};
    if (role == Qt::TextAlignmentRole && section > seriesColumn)
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    if (role != Qt::DisplayRole) return {};
    return figure                    ? figure->title
           : section == runColumn    ? "Run"
           : section == seriesColumn ? "Series"
                                     : "Definition";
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
        if (figure && !figure->isOsu && figure->quantity == Quantity::Time && point->histogram.count != 0 &&
            !figure->of(*point))
            return "There are too few samples for this figure.";
        if (figure && isMeasurement(*figure) && point->hasFewSamples())
            return qt("This figure is from " + describeFewSamples(*point) + ".");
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
