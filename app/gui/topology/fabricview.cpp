#include "app/gui/topology/fabricview.h"

#include "app/gui/theme/plaintext.h"

#include <QToolButton>

namespace rdmascope {

FabricView::FabricView(QWidget* parent) : TopologyPage("Fabric", parent) {
    addOpenButton("Open ibnetdiscover output", "All files (*)",
                  [this](const QString& file) { openFile(file); });
    m_gather = addButton("Gather from a node", "gather");
    m_gather->setToolTip("Runs ibnetdiscover on the first node. It queries every switch of the fabric.");
    m_close = addButton("Show subnets", "subnets");
    view()->setPlaceholder(
        "Add nodes to see the networks that they share, or open the output of ibnetdiscover.");
    connect(m_gather, &QToolButton::clicked, this, &FabricView::gatherRequested);
    connect(m_close, &QToolButton::clicked, this, [this] {
        m_opened.reset();
        view()->fit();
        redraw();
        emit fabricChanged();
    });
    connect(view(), &DiagramView::clicked, this, &FabricView::choose);
    redraw();
}

void FabricView::setRun(const Run& run, const std::vector<Matrix>& matrices, std::optional<SeriesId> series) {
    auto picked = std::move(m_scene.picked);
    m_scene = fabricScene(run, matrices, series);
    m_scene.picked = std::move(picked);
    const bool changed = run.fabric != m_recordedText;
    if (changed) {
        m_recordedText = run.fabric;
        auto read = readFabric(run.fabric);
        m_recorded = read ? std::optional(std::move(*read)) : std::nullopt;
    }
    redraw();
    if (changed) emit fabricChanged();
}

bool FabricView::setFabricText(const std::string& text) {
    auto read = readFabric(text);
    showProblem(read ? "" : qt(read.error().message()));
    if (!read) return false;
    m_opened = std::move(*read);
    m_openedText = text;
    m_scene.picked.clear();
    view()->fit();
    redraw();
    emit fabricChanged();
    return true;
}

std::string FabricView::listingFor(const Run& run) const {
    constexpr std::size_t largestStored = 8U << 20U; // half of a run file's longest line
    const bool fits = m_opened && m_openedText.size() <= largestStored && !switchesOf(run, *m_opened).empty();
    return fits ? m_openedText : "";
}

bool FabricView::openFile(const QString& file) {
    const auto text = readOrComplain(file);
    return text && setFabricText(*text);
}

void FabricView::redraw() {
    m_gather->setEnabled(!m_scene.nodes.empty());
    m_close->setVisible(m_opened.has_value());
    view()->setDiagram(fabric() ? switchDiagram(m_scene, *fabric()) : subnetDiagram(m_scene));
    if (view()->diagram().empty())
        setHint("");
    else if (m_scene.picked.size() == 1)
        setHint(qt("Now click the peer of " + m_scene.picked[0] + "."));
    else
        setHint("Click two nodes to measure between them.");
}

void FabricView::choose(const QVariant& target) {
    auto& picked = m_scene.picked;
    const auto node = target.toString().toStdString();
    if (picked.size() == 2) picked.clear();
    if (std::erase(picked, node) == 0) picked.push_back(node);
    redraw();
    if (picked.size() == 2) emit pairChosen(qt(picked[0]), qt(picked[1]));
}

} // namespace rdmascope
