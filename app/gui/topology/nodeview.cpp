#include "app/gui/topology/nodeview.h"

#include "app/gui/theme/plaintext.h"

#include <QComboBox>
#include <QFileInfo>

#include <algorithm>

namespace rdmascope {

NodeView::NodeView(QWidget* parent) : TopologyPage("Node", parent), m_picker(new QComboBox) {
    m_picker->setAccessibleName("Node to show");
    m_picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    addControl(m_picker);
    addOpenButton("Open hwloc XML", "hwloc XML (*.xml);;All files (*)",
                  [this](const QString& file) { openFile(file); });
    view()->setPlaceholder("Add a node to see its CPUs and devices, or open a file from lstopo.");
    connect(m_picker, &QComboBox::currentIndexChanged, this, [this] {
        view()->fit();
        redraw();
    });
    connect(view(), &DiagramView::clicked, this, &NodeView::choose);
    listNodes();
}

void NodeView::setNodes(const std::vector<Inventory>& nodes) {
    m_nodes = nodes;
    listNodes();
}

void NodeView::setEnds(const std::vector<End>& ends) {
    m_ends = ends;
    redraw();
}

bool NodeView::openFile(const QString& file) {
    const auto text = readOrComplain(file);
    if (!text) return false;
    auto machine = readHwloc(*text);
    const auto name = QFileInfo(file).fileName();
    if (!machine) {
        showProblem(name + ": " + qt(machine.error().message()));
        return false;
    }
    machine->inventory.node = name.toStdString();
    std::erase_if(m_opened,
                  [&](const HwlocMachine& old) { return old.inventory.node == machine->inventory.node; });
    m_opened.push_back(std::move(*machine));
    listNodes();
    m_picker->setCurrentIndex(m_picker->count() - 1);
    return true;
}

void NodeView::listNodes() {
    QStringList names;
    for (const auto& node : m_nodes) names << qt(node.node);
    for (const auto& machine : m_opened) names << qt(machine.inventory.node);
    const auto shown = m_picker->currentText();
    const QSignalBlocker quiet(m_picker);
    m_picker->clear();
    m_picker->addItems(names);
    m_picker->setCurrentIndex(std::max(0, static_cast<int>(names.indexOf(shown))));
    m_picker->setVisible(!names.empty());
    redraw();
}

void NodeView::redraw() {
    const auto index = static_cast<std::size_t>(m_picker->currentIndex());
    setHint(index < m_nodes.size() ? "Click a CPU or a port to measure with it." : "");
    if (index < m_nodes.size()) {
        const auto end = std::ranges::find(m_ends, m_nodes[index].node, &End::node);
        view()->setDiagram(nodeDiagram(m_nodes[index], end == m_ends.end() ? End{} : *end));
    } else if (index - m_nodes.size() < m_opened.size()) {
        const auto& machine = m_opened[index - m_nodes.size()];
        auto diagram = nodeDiagram(machine.inventory, {}, machine.linkRates);
        for (auto& box : diagram.boxes) box.target.clear();
        view()->setDiagram(std::move(diagram));
    } else {
        view()->setDiagram({});
    }
}

void NodeView::choose(const QVariant& target) {
    const auto part = target.value<NodePart>();
    const auto node = m_picker->currentText();
    switch (part.kind) {
    case NodePart::Kind::Cpu:
        return emit cpuClicked(node, part.number);
    case NodePart::Kind::Port:
        return emit portClicked(node, part.name, part.number);
    case NodePart::Kind::Interface:
        return emit interfaceClicked(node, part.name);
    }
}

} // namespace rdmascope
