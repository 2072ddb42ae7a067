// The figures of the shown runs as a table, with a row for each series and size.
#pragma once

#include "app/gui/state/runsmodel.h"

namespace rdmascope {

class PointsModel : public QAbstractTableModel {
    Q_OBJECT
public:
    struct Row {
        std::size_t run = 0; // into the runs that were given
        SeriesId series;
        const Point* point = nullptr;
        std::optional<std::size_t> earlierAttempt; // into those of the series; nothing for the present one
    };

    // The rows are listed and sorted off the GUI thread; filled() follows.
    void setRuns(std::vector<ShownRun> runs, RateUnit unit);
    void sort(int column, Qt::SortOrder order) override;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

    const Row& row(int index) const { return m_content.rows.at(index); }
    RunId runOfRow(int index) const { return m_content.runs[row(index).run].id; }
    int find(RunId run, SeriesId series, Bytes size) const;        // -1 if there is no such row
    bool hasFewSamples() const { return m_content.hasFewSamples; } // in any row
    bool isColumnUsed(int column) const { return m_content.used.at(column); }

signals:
    void filled();

private:
    struct Content {
        std::vector<ShownRun> runs;
        std::vector<Row> rows;
        std::vector<bool> used; // by column
        RateUnit unit = RateUnit::Bits;
        bool hasFewSamples = false;
    };

    static Content listRows(Content content, int sortColumn, Qt::SortOrder order);
    void relist();
    void adopt(Content content);

    Content m_wanted; // without rows
    Content m_content;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
