// The current run's log, which follows its end while it grows.
#pragma once

#include "app/gui/state/viewpage.h"

class QTableView;

namespace rdmascope {

class LogModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setRun(const ShownRun* run);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    RunId m_id = RunId::None;
    std::vector<LogLine> m_lines;
};

class LogPanel : public ViewPage {
public:
    explicit LogPanel(ViewState& view);

protected:
    void refresh() override;

private:
    LogModel* m_model;
    QTableView* m_table;
};

} // namespace rdmascope
