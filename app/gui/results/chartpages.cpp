#include "app/gui/results/chartpages.h"

#include <QVBoxLayout>

namespace rdmascope {

ChartPage::ChartPage(ViewState& view, Kind kind) : ViewPage(view), m_kind(kind), m_pane(new ChartPane) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_pane);
    connect(m_pane, &ChartPane::curvePicked, &view, &ViewState::selectTrace);
    connect(m_pane, &ChartPane::xPicked, this, [this](double x) {
        if (m_kind == Kind::Curves)
            this->view().selectSize(Bytes{static_cast<std::uint64_t>(x)});
        else
            m_pickedX = x;
    });
}

void ChartPage::showMessageRate(bool shown) {
    m_messageRate = shown;
    invalidate();
}

std::vector<Plot> ChartPage::makePlots() const {
    const auto& traces = view().traces();
    const auto size = view().size().value_or(Bytes{});
    std::vector<Plot> plots;
    if (m_kind == Kind::Curves)
        plots = {latencyPlot(traces, view().statistic()),
                 m_messageRate ? messageRatePlot(traces) : bandwidthPlot(traces, view().unit())};
    else if (m_kind == Kind::Distribution)
        plots = {histogramPlot(traces, size), tailPlot(traces, size)};
    else
        plots = {latencyTimeline(traces, size), bandwidthTimeline(traces, size, view().unit())};

    const auto* current = view().currentRun();
    const bool live = current && current->snapshot->run.status == Status::Running;
    QString waiting =
        current ? "Waiting for the first figures…" : "Press Run, or choose a run in the list below.";
    if (view().loading()) waiting = "Opening…";
    const Plot blank{.emptyText = !current || (live && !view().size()) ? waiting : plots.front().emptyText};
    std::erase_if(plots, [](const Plot& plot) { return plot.curves.empty(); });
    for (auto& plot : plots)
        if (live) plot.emptyText = waiting;
    return plots.empty() ? std::vector{blank} : plots;
}

std::optional<double> ChartPage::restingX(const std::vector<Plot>& plots) const {
    const auto size = view().size();
    if (!size || plots.front().empty())
        return size && m_kind == Kind::Curves ? std::optional(static_cast<double>(size->count))
                                              : std::nullopt;
    if (m_kind == Kind::Curves) return static_cast<double>(size->count);
    if (m_pickedX) return m_pickedX;
    const auto& samples = plots.front().curves.front().samples;
    if (samples.empty()) return std::nullopt;
    return m_kind == Kind::Timeline ? samples.back().x : std::ranges::max_element(samples, {}, &Sample::y)->x;
}

void ChartPage::refresh() {
    const auto* current = view().currentRun();
    const std::pair subject(current ? current->id : RunId::None, view().size());
    const auto earlier = std::exchange(m_subject, subject);
    if (m_kind == Kind::Curves ? earlier.first != subject.first : earlier != subject) {
        m_pickedX.reset();
        m_pane->resetZoom();
    }
    auto plots = makePlots();
    const auto x = restingX(plots);
    m_pane->setPlots(std::move(plots));
    m_pane->setSelectedX(x);
}

} // namespace rdmascope
