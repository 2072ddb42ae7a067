// The menu of a pane of charts.
#include "app/gui/charts/chartpane.h"

#include "app/gui/charts/chartview.h"
#include "app/gui/theme/plaintext.h"

#include <QClipboard>
#include <QContextMenuEvent>
#include <QGuiApplication>
#include <QMenu>

namespace rdmascope {
namespace {

QAction* addSwitch(QMenu& menu, const QString& caption, bool on, const std::function<void(bool)>& change) {
    auto* action = menu.addAction(plainCaption(caption), change);
    action->setCheckable(true);
    action->setChecked(on);
    return action;
}

} // namespace

void ChartPane::addScaleActions(QMenu& menu, const std::vector<Plot>& plots) {
    for (const auto& plot : plots) {
        if (!canChangeScale(plot.y) || plot.empty()) continue;
        addSwitch(menu, plot.title + ": logarithmic", plot.y.logarithmic,
                  [this, title = plot.title](bool on) {
                      // Plots in a row share their axis.
                      for (const auto& other : m_plots)
                          if (other.title == title || m_columns > 1) m_options.logarithmicY[other.title] = on;
                      m_verticalZooms.clear();
                      applyOptions();
                  });
    }
    if (const auto& x = plots.front().x; canChangeScale(x) && !plots.front().empty())
        addSwitch(menu, x.title + ": logarithmic", x.logarithmic, [this](bool on) {
            m_options.logarithmicX = on;
            m_zoom.reset();
            applyOptions();
        });
}

void ChartPane::fillMenu(QMenu& menu, std::optional<std::size_t> plot) {
    qDeleteAll(menu.findChildren<QMenu*>()); // which clear() would leave
    menu.clear();
    if (m_plots.empty()) return;
    auto chosen = plot ? std::vector{m_plots.at(*plot)} : m_plots;
    for (auto& each : chosen) std::erase_if(each.curves, [](const Curve& curve) { return curve.hidden; });
    addScaleActions(menu, chosen);
    menu.addSeparator();
    for (const auto& given : m_given)
        if (m_given.size() > 1 && m_columns == 1)
            addSwitch(menu, given.title + " alone", m_options.onlyPlot == given.title,
                      [this, title = given.title](bool on) {
                          m_options.onlyPlot = on ? title : QString();
                          applyOptions();
                      });
    addSwitch(menu, "Merge repeats into a band", m_options.mergesRepeats, [this](bool on) {
        m_options.mergesRepeats = on;
        applyOptions();
    })->setEnabled(std::ranges::any_of(m_given, hasRepeats));

    auto* curves = menu.addMenu("Show or &hide curves");
    std::set<QString> listed;
    for (const auto& shown : m_plots)
        for (const auto& curve : shown.curves)
            if (listed.insert(curve.label).second)
                addSwitch(*curves, curve.label, !curve.hidden,
                          [this, label = curve.label](bool) { toggleCurve(label); });
    menu.addSeparator();
    menu.addAction("Copy &data", [chosen] { QGuiApplication::clipboard()->setText(dataOf(chosen)); });
    addPictureActions(menu, [chosen] { return pictureOf(chosen); });
    menu.addSeparator();
    menu.addAction("&Reset zoom", this, &ChartPane::resetZoom)
        ->setEnabled(m_zoom || !m_verticalZooms.empty());
}

void ChartPane::contextMenuEvent(QContextMenuEvent* event) {
    const auto clicked = std::ranges::find(m_views, childAt(event->pos()));
    QMenu menu(this);
    fillMenu(menu,
             clicked == m_views.end() ? std::nullopt : std::optional<std::size_t>(clicked - m_views.begin()));
    menu.exec(event->globalPos());
}

} // namespace rdmascope
