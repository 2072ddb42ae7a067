#include "app/gui/results/nodespanel.h"

#include "app/gui/compare/blocktable.h"
#include "app/gui/theme/advice.h"
#include "app/gui/theme/plaintext.h"
#include "core/analysis/wording.h"
#include "core/report/nodetable.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QPushButton>

namespace rdmascope {

NodesPanel::NodesPanel()
    : m_table(new BlockTable("State of each node")),
      m_copyGood(makeCopyButton("Copy good nodes", m_goodNodes)),
      m_copyBad(makeCopyButton("Copy bad nodes", m_badNodes)) {
    m_table->setWordWrap(false);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(m_copyGood);
    buttons->addWidget(m_copyBad);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_table, 1);
    column->addLayout(buttons);
}

QPushButton* NodesPanel::makeCopyButton(const QString& caption, const QString& list) {
    auto* button = new QPushButton(caption);
    connect(button, &QPushButton::clicked, this, [&list] { QGuiApplication::clipboard()->setText(list); });
    return button;
}

void NodesPanel::setNodes(const Summary& summary, const Matrix& matrix,
                          const std::vector<NodeMedians>& medians, RateUnit unit) {
    constexpr std::size_t mostRows = 64;
    m_goodNodes = qt(nodeListOf(summary.nodesThat(true)));
    m_badNodes = qt(nodeListOf(summary.nodesThat(false)));
    for (const auto& [button, list] :
         {std::pair(m_copyGood, m_goodNodes), std::pair(m_copyBad, m_badNodes)}) {
        button->setEnabled(!list.isEmpty());
        button->setToolTip(plainToolTip(list));
    }

    std::vector<const NodeHealth*> nodes;
    nodes.reserve(summary.nodes.size());
    for (const auto& node : summary.nodes) nodes.push_back(&node);
    std::ranges::stable_sort(nodes, std::greater(), &NodeHealth::state);
    nodes.resize(std::min(nodes.size(), mostRows));
    const auto text = [&](std::optional<double> value) {
        return value ? formatMatrixValue(matrix, *value, unit) : "";
    };
    block::Table table{.header = {"Node", "State", matrix.isLatency ? "Latency" : "Sends", "Receives"}};
    for (const auto* node : nodes) {
        const auto place = std::ranges::find(matrix.nodes, node->name);
        static const NodeMedians none;
        const auto& own = place == matrix.nodes.end() ? none : medians.at(place - matrix.nodes.begin());
        table.rows.push_back({{node->name},
                              {std::string(nameOf(node->state)), markOf(node->state)},
                              {text(own.from)},
                              {text(own.to)}});
    }
    if (const auto others = summary.nodes.size() - nodes.size(); others != 0)
        table.add({"+ " + formatCount(others), "", "", ""});
    if (matrix.isLatency) table.dropColumn(3);
    m_table->setTable(std::move(table));
    for (int row = 0; row < std::ssize(nodes); ++row)
        for (int column = 0; nodes[row]->fault && column < m_table->columnCount(); ++column)
            m_table->item(row, column)
                ->setToolTip(plainToolTip(inWindowWords(describe(*nodes[row]->fault, unit))));
}

} // namespace rdmascope
