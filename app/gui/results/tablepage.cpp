#include "app/gui/results/tablepage.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/tables.h"
#include "core/analysis/matrix.h"
#include "core/analysis/wording.h"

#include <QHeaderView>
#include <QLabel>
#include <QScopedValueRollback>
#include <QTableView>
#include <QVBoxLayout>

namespace rdmascope {

TablePage::TablePage(ViewState& view)
    : ViewPage(view),
      m_model(new PointsModel),
      m_table(makeTable("Figures", "The figures of the shown runs appear here.")) {
    m_model->setParent(this);
    m_table->setModel(m_model);
    m_table->setTextElideMode(Qt::ElideMiddle);
    m_table->horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    m_table->horizontalHeader()->setSortIndicatorClearable(true);
    m_table->setSortingEnabled(true);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_table);
    auto* legend = plainLabel(qt(fewSamplesLegend() + "."), TextRole::Muted);
    legend->setContentsMargins(8, 2, 8, 2);
    column->addWidget(legend);
    legend->hide();

    connect(m_model, &PointsModel::rowsAboutToBeRemoved, m_table->selectionModel(),
            &QItemSelectionModel::reset);
    connect(m_model, &PointsModel::filled, this, [this, legend] {
        legend->setVisible(m_model->hasFewSamples());
        fitColumns();
        followSelection();
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (m_following || !index.isValid() || !m_table->hasFocus()) return;
                const QScopedValueRollback guard(m_following, true);
                const auto& row = m_model->row(index.row());
                this->view().selectSize(row.point->bytes);
                this->view().select(m_model->runOfRow(index.row()), row.series);
            });
}

void TablePage::refresh() {
    m_model->setRuns(view().runs(), view().unit());
    followSelection();
}

// So that it holds no run in memory that is no longer shown.
void TablePage::hideEvent(QHideEvent* /*event*/) {
    m_model->setRuns({}, view().unit());
    markStale();
}

void TablePage::fitColumns() {
    constexpr int widestColumn = 290;
    const auto* header = m_table->horizontalHeader();
    for (int column = 0; column < m_model->columnCount(); ++column) {
        m_table->setColumnHidden(column, !m_model->isColumnUsed(column));
        if (m_table->isColumnHidden(column) || column + 1 == m_model->columnCount()) continue;
        int width = std::max(header->fontMetrics().horizontalAdvance(
                                 m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()) +
                                 20,
                             66);
        for (int row = 0; row < m_model->rowCount(); row += m_model->rowCount() / 12 + 1)
            width = std::max(width, m_table->sizeHintForIndex(m_model->index(row, column)).width() + 8);
        m_table->setColumnWidth(column, std::min(width, widestColumn));
    }
}

void TablePage::followSelection() {
    const auto series = view().seriesIndex();
    const auto size = view().size();
    const int row =
        series && size && !m_following ? m_model->find(view().currentRun()->id, *series, *size) : -1;
    if (row < 0 || row == m_table->currentIndex().row()) return;
    const QScopedValueRollback guard(m_following, true);
    // A table that was just sorted stays at its top.
    m_table->setAutoScroll(m_table->horizontalHeader()->sortIndicatorSection() < 0);
    m_table->setCurrentIndex(m_model->index(row, 1));
    m_table->setAutoScroll(true);
}

} // namespace rdmascope
