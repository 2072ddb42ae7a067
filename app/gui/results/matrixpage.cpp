#include "app/gui/results/matrixpage.h"

#include "app/gui/results/nodespanel.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/topology/fabricview.h"

#include <QComboBox>
#include <QLabel>
#include <QStandardItemModel>

namespace rdmascope {
namespace {

struct MatrixToShow {
    std::shared_ptr<const HeatMap> map;
    QString summary;
    std::vector<NodeMedians> medians;
};

QString summaryOfMatrix(const Matrix& matrix) {
    const auto summary = summaryOf(matrix);
    auto text =
        formatCount(summary.measured.size()) + " of " + formatCount(matrix.pairCount()) + " pairs measured";
    if (summary.slow != 0) text += ", " + formatCount(summary.slow) + " slow";
    return qt(text + ". Click one for its curves.");
}

} // namespace

MatrixPage::MatrixPage(ViewState& view, const FabricView& fabric)
    : ViewPage(view),
      m_fabric(fabric),
      m_controls(new QWidget),
      m_matrix(new QComboBox),
      m_order(new QComboBox),
      m_summary(paragraph({}, TextRole::Muted)),
      m_empty(paragraph("Run with three or more nodes to see every pair at a glance.", TextRole::Muted)),
      m_heatMap(new HeatMapView),
      m_nodes(new NodesPanel) {
    m_matrix->setAccessibleName("Test shown in the matrix");
    m_order->setAccessibleName("Order of the nodes");
    m_order->addItems({"Sort by name", "Sort by switch", "Sort by result"});
    m_order->setItemData(1, "Needs ibnetdiscover's output, which the Fabric tab opens or gathers",
                         Qt::ToolTipRole);
    m_empty->setAlignment(Qt::AlignCenter);
    m_controls->setFixedWidth(316);
    fillWithCanvas(*this);

    auto* pickers = new QHBoxLayout;
    m_matrix->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    pickers->addWidget(m_matrix, 1);
    pickers->addWidget(m_order);
    auto* side = new QVBoxLayout(m_controls);
    side->setContentsMargins(0, 6, 8, 6);
    side->addLayout(pickers);
    side->addWidget(m_summary);
    side->addWidget(m_nodes, 1);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(m_empty, 1);
    row->addWidget(m_heatMap, 1);
    row->addWidget(m_controls);

    connect(m_matrix, &QComboBox::activated, this, &ViewPage::invalidate);
    connect(m_order, &QComboBox::activated, this, &ViewPage::invalidate);
    connect(&fabric, &FabricView::fabricChanged, this, &ViewPage::invalidate);
    connect(m_heatMap, &HeatMapView::pairPicked, this, [this](SeriesId series) {
        this->view().select(m_mapped, series);
        emit pairOpened();
    });
}

void MatrixPage::listMatrices(const std::vector<Matrix>& matrices) {
    while (m_matrix->count() > std::ssize(matrices)) m_matrix->removeItem(m_matrix->count() - 1);
    for (int i = 0; i < std::ssize(matrices); ++i) {
        if (i == m_matrix->count()) m_matrix->addItem({});
        m_matrix->setItemText(i, qt(matrices[i].test + " " + describe(matrices[i].variant)).trimmed());
    }
}

void MatrixPage::refresh() {
    const auto* current = view().currentRun();
    const bool any = current && !current->snapshot->matrices.empty();
    m_empty->setVisible(!any);
    m_heatMap->setVisible(any);
    m_controls->setVisible(any);
    if (!any || current->id != m_mapped) m_heatMap->setMap(nullptr);
    if (!any) return;

    const auto& summary = current->snapshot->summary;
    listMatrices(current->snapshot->matrices);
    const std::pair opened(current->id, hasEnded(summary.status));
    if (std::exchange(m_opened, opened) != opened)
        m_matrix->setCurrentIndex(static_cast<int>(summary.focus.matrix));
    const bool hasFabric = m_fabric.fabric() || !current->snapshot->run.fabric.empty();
    qobject_cast<QStandardItemModel*>(m_order->model())->item(1)->setEnabled(hasFabric);
    const auto order = static_cast<NodeOrder>(m_order->currentIndex());
    m_jobs.replace(
        [snapshot = current->snapshot, index = m_matrix->currentIndex(), order, unit = view().unit(),
         statistic = view().statistic(),
         fabric = order == NodeOrder::BySwitch ? m_fabric.fabric() : std::nullopt] {
            auto matrix = snapshot->matrices[index];
            if (matrix.isLatency && statistic != Statistic::Median)
                matrix = withStatistic(std::move(matrix), snapshot->run, statistic);
            std::map<std::string, std::string> switches;
            if (order == NodeOrder::BySwitch)
                switches = switchesOf(snapshot->run,
                                      fabric ? *fabric : readFabric(snapshot->run.fabric).value_or(Fabric()));
            auto nodes = orderNodes(matrix, order, switches);
            const auto map = std::make_shared<const HeatMap>(std::move(matrix), std::move(nodes), unit);
            return MatrixToShow{map, summaryOfMatrix(map->matrix()), nodeMediansOf(map->matrix())};
        },
        [this, id = current->id, snapshot = current->snapshot](const MatrixToShow& made) {
            m_mapped = id;
            m_heatMap->setMap(made.map);
            m_summary->setText(made.summary);
            m_nodes->setNodes(snapshot->summary, made.map->matrix(), made.medians, view().unit());
        });
}

} // namespace rdmascope
