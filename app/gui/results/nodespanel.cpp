#include "app/gui/results/nodespanel.h"

#include "app/gui/compare/blocktable.h"
#include "app/gui/theme/advice.h"
#include "app/gui/theme/plaintext.h"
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

void NodesPanel::setSummary(const Summary& summary, bool ofLatency, RateUnit unit) {
    constexpr std::size_t mostRows = 64;
    m_goodNodes = qt(nodeListOf(summary.nodesThat(true)));
    m_badNodes = qt(nodeListOf(summary.nodesThat(false)));
    for (const auto& [button, list] :
         {std::pair(m_copyGood, m_goodNodes), std::pair(m_copyBad, m_badNodes)}) {
        button->setEnabled(!list.isEmpty());
        button->setToolTip(plainToolTip(list));
    }

    // There is room for the figures of the matrix that is shown. What is wrong is in the tool tips.
    auto table = nodeTable(summary, unit);
    for (auto column = table.header.size(); column-- > 2;) {
        const auto& heading = table.header[column];
        if (heading == "What is wrong" || (heading == "Latency") != ofLatency) table.dropColumn(column);
    }
    if (table.rows.size() > mostRows) {
        const auto others = "+ " + formatCount(table.rows.size() - mostRows);
        table.rows.resize(mostRows);
        table.rows.emplace_back(table.header.size()).front() = {others, block::Mark::Muted};
    }
    m_table->setTable(std::move(table));
    for (int row = 0; row < m_table->rowCount(); ++row) {
        const auto node =
            std::ranges::find(summary.nodes, m_table->item(row, 0)->text().toStdString(), &NodeHealth::name);
        if (node == summary.nodes.end() || !node->fault) continue;
        for (int column = 0; column < m_table->columnCount(); ++column)
            m_table->item(row, column)->setToolTip(plainToolTip(inWindowWords(describe(*node->fault, unit))));
    }
}

} // namespace rdmascope
