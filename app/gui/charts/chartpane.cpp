#include "app/gui/charts/chartpane.h"

#include "app/gui/charts/chartview.h"
#include "app/gui/charts/readout.h"
#include "app/gui/charts/scale.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"

#include <QGridLayout>
#include <QMenu>
#include <QScrollArea>
#include <QToolButton>

namespace rdmascope {

ChartPane::ChartPane(QWidget* parent)
    : QWidget(parent), m_grid(new QGridLayout), m_readout(new Readout), m_unzoom(new QToolButton) {
    auto* scroll = scrolling(m_readout);
    scroll->setFixedWidth(Readout::fullWidth);
    m_readout->setAccessibleName("Values at the crosshair");
    setAccessibleName("Charts");
    fillWithCanvas(*this);
    m_unzoom->setText("Reset zoom");
    m_unzoom->hide();
    auto* options = new QToolButton;
    auto* menu = new QMenu(this);
    options->setText("Chart options ▾");
    options->setMenu(menu);
    options->setPopupMode(QToolButton::InstantPopup);
    connect(menu, &QMenu::aboutToShow, this, [this, menu] { fillMenu(*menu, std::nullopt); });
    for (auto* button : {options, m_unzoom}) setLook(button, "link");

    auto* buttons = new QHBoxLayout;
    buttons->setContentsMargins(4, 2, 8, 4);
    buttons->addWidget(options);
    buttons->addStretch();
    buttons->addWidget(m_unzoom);
    auto* side = new QVBoxLayout;
    side->addWidget(scroll, 1);
    side->addLayout(buttons);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addLayout(m_grid, 1);
    row->addLayout(side);
    connect(m_readout, &Readout::picked, this, &ChartPane::curvePicked);
    connect(m_readout, &Readout::toggled, this, &ChartPane::toggleCurve);
    connect(m_unzoom, &QToolButton::clicked, this, &ChartPane::resetZoom);
}

ChartView* ChartPane::makeView() {
    auto* view = new ChartView(this);
    connect(view, &ChartView::zoomed, this, &ChartPane::zoomTo);
    connect(view, &ChartView::zoomReset, this, &ChartPane::resetZoom);
    connect(view, &ChartView::zoomedVertically, this, [this](const QString& title, Range yPositions) {
        m_verticalZooms[title] = yPositions;
        zoomTo(m_zoom);
    });
    connect(view, &ChartView::stepped, this, &ChartPane::step);
    connect(view, &ChartView::hovered, this, [this](std::optional<double> x) {
        if (std::exchange(m_hovered, x) != x) showCrosshair();
    });
    connect(view, &ChartView::picked, this, [this](double x, int curveId) {
        setSelectedX(x);
        emit xPicked(x);
        emit curvePicked(curveId);
    });
    return view;
}

void ChartPane::setPlots(std::vector<Plot> plots, std::size_t columns) {
    m_given = std::move(plots);
    m_columns = columns;
    applyOptions();
}

void ChartPane::applyOptions() {
    m_plots = m_options.appliedTo(m_given);
    for (; m_views.size() > m_plots.size(); m_views.pop_back()) {
        m_grid->removeWidget(m_views.back());
        m_views.back()->hide();
        m_views.back()->deleteLater();
    }
    while (m_views.size() < m_plots.size()) m_views.push_back(makeView());
    arrangeViews();
    zoomTo(m_zoom);
    showCrosshair();
}

void ChartPane::toggleCurve(const QString& label) {
    if (m_options.hiddenCurves.erase(label) == 0) m_options.hiddenCurves.insert(label);
    applyOptions();
}

void ChartPane::arrangeViews() {
    constexpr int leastStackedHeight = 360;
    const bool tooLow =
        height() < leastStackedHeight * std::ssize(m_views) && width() - Readout::fullWidth > height();
    const auto across = m_columns == 1 && tooLow ? m_views.size() : m_columns;
    const std::pair arranged(m_views.size(), across);
    if (std::exchange(m_arranged, arranged) == arranged) return;
    for (std::size_t i = 0; i < m_views.size(); ++i) {
        m_grid->removeWidget(m_views[i]);
        m_grid->addWidget(m_views[i], static_cast<int>(i / across), static_cast<int>(i % across));
    }
}

void ChartPane::resizeEvent(QResizeEvent* /*event*/) {
    arrangeViews();
}

void ChartPane::resetZoom() {
    m_verticalZooms.clear();
    zoomTo(std::nullopt);
}

void ChartPane::setSelectedX(std::optional<double> x) {
    if (std::exchange(m_selected, x) != x) showCrosshair();
}

QString ChartPane::readout() const {
    return m_readout->text();
}

std::vector<const Plot*> ChartPane::plotsFrom(std::size_t first, std::size_t count) const {
    std::vector<const Plot*> some;
    for (auto i = first; i < std::min(first + count, m_plots.size()); ++i) some.push_back(&m_plots[i]);
    return some;
}

void ChartPane::zoomTo(std::optional<Range> xPositions) {
    m_zoom.reset();
    if (xPositions && !m_plots.empty()) {
        const auto whole = fitX(plotsFrom(0, m_plots.size()));
        const double least =
            m_plots.front().x.quantity == Quantity::Size ? 1.5 : (whole.high - whole.low) / 200;
        const double span = std::max(xPositions->high - xPositions->low, least);
        if (span < whole.high - whole.low) {
            const double low = std::clamp((xPositions->low + xPositions->high - span) / 2, whole.low,
                                          std::max(whole.low, whole.high - span));
            m_zoom = {low, low + span};
        }
    }
    m_unzoom->setVisible(m_zoom || !m_verticalZooms.empty());
    showPlots();
}

void ChartPane::step(int direction) {
    std::optional<double> next;
    for (const auto& plot : m_plots)
        for (const auto& curve : plot.curves)
            for (const auto& sample : curve.samples)
                if ((!m_selected || (sample.x - *m_selected) * direction > 0) &&
                    (!next || (sample.x - *next) * direction < 0))
                    next = sample.x;
    if (!next) return;
    m_hovered.reset();
    setSelectedX(next);
    emit xPicked(*next);
}

void ChartPane::showPlots() {
    if (m_plots.empty()) return;
    const auto x = m_zoom ? *m_zoom : fitX(plotsFrom(0, m_plots.size()));
    for (std::size_t i = 0; i < m_plots.size(); ++i) {
        const auto zoom = m_verticalZooms.find(m_plots[i].title);
        const auto y =
            zoom != m_verticalZooms.end() ? zoom->second : fitY(plotsFrom(i - i % m_columns, m_columns), x);
        m_views[i]->setPlot(m_plots[i], x, y);
    }
}

void ChartPane::showCrosshair() {
    auto x = m_hovered ? m_hovered : m_selected;
    if (!x && !m_plots.empty())
        for (const auto& curve : m_plots.front().curves)
            if (!x && !curve.samples.empty()) x = curve.samples.front().x;
    for (auto* view : m_views) view->setCrosshair(x);
    m_readout->setValues(m_plots, x);
}

} // namespace rdmascope
