#include "app/gui/results/trendpage.h"

#include "app/gui/charts/chartpane.h"
#include "app/gui/charts/trendplot.h"
#include "app/gui/theme/plaintext.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QVBoxLayout>

namespace rdmascope {
namespace {

constexpr std::size_t fewestTickedRuns = 3;
constexpr auto chooseARun = "Choose a run, to see every run of its plan against the date.";

} // namespace

TrendPage::TrendPage(ViewState& view, const RunsModel& runs)
    : ViewPage(view), m_runs(runs), m_pane(new ChartPane), m_figure(new QComboBox), m_whyNone(chooseARun) {
    m_figure->setAccessibleName("Figure shown in the trend");
    m_figure->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_figure->setMinimumContentsLength(16);
    m_figure->setMaxVisibleItems(24);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_pane);
    connect(m_figure, &QComboBox::activated, m_pane, &ChartPane::resetZoom);
    connect(m_figure, &QComboBox::activated, this, &TrendPage::draw);
    connect(&runs, &RunsModel::rowsInserted, this, &ViewPage::invalidate, Qt::QueuedConnection);
}

TrendPage::Subject TrendPage::presentSubject() const {
    const auto* current = view().currentRun();
    if (!current) return {};
    Subject subject{.knownRuns = m_runs.rowCount(), .hasEnded = hasEnded(current->snapshot->run.status)};
    for (const auto& shown : view().runs())
        if (&shown == current || view().runs().size() >= fewestTickedRuns)
            subject.shownFiles.push_back(shown.file);
    return subject;
}

void TrendPage::refresh() {
    const auto subject = presentSubject();
    if (std::exchange(m_subject, subject) == subject) return draw();
    m_trend.reset();
    m_figure->clear();
    m_whyNone = subject.shownFiles.empty() ? chooseARun : "Reading the runs…";
    draw();
    if (subject.shownFiles.empty()) return;
    m_jobs.replace([files = subject.shownFiles] { return readTrend(files); },
                   [this, subject](Result<Trend> trend) {
                       if (subject == m_subject) take(std::move(trend));
                   });
}

void TrendPage::take(Result<Trend> trend) {
    m_whyNone = trend ? "These runs have no figures." : qt(trend.error().message());
    if (!trend || trend->lines.empty()) return draw();
    m_trend = std::move(*trend);
    m_figure->clear();
    for (std::size_t index = 0; index < m_trend->lines.size(); ++index) {
        const auto& line = m_trend->lines[index];
        const bool hasStep = std::ranges::count(m_trend->changes, index, &TrendChange::line) != 0;
        m_figure->addItem(qt(line.heading() + " at " + formatBytes(line.bytes) + (hasStep ? " · step" : "")));
    }
    m_figure->view()->setMinimumWidth(m_figure->view()->sizeHintForColumn(0) + 24);
    if (const auto main = m_trend->mainLines(); !main.empty())
        m_figure->setCurrentIndex(static_cast<int>(main.front()));
    m_pane->resetZoom();
    draw();
}

void TrendPage::draw() {
    auto plot =
        m_trend ? trendPlot(*m_trend, m_figure->currentIndex(), view().unit()) : Plot{.emptyText = m_whyNone};
    const auto latest = plot.empty() ? std::nullopt : std::optional(plot.curves.front().samples.back().x);
    m_pane->setPlots({std::move(plot)});
    m_pane->setSelectedX(latest);
    emit drawn();
}

// The latest step of the figure that is shown, or else of any.
std::optional<HeadlineText> TrendPage::headline() const {
    if (!m_trend) return std::nullopt;
    const auto& changes = m_trend->changes;
    if (changes.empty()) return HeadlineText{Tone::Info, qt(m_trend->headline(view().unit()))};
    const auto own =
        std::ranges::find(changes, static_cast<std::size_t>(m_figure->currentIndex()), &TrendChange::line);
    const auto& change = own == changes.end() ? changes.front() : *own;
    const bool isLoss = (change.ratio() > 1) == m_trend->lines[change.line].isLatency;
    return HeadlineText{isLoss ? Tone::Warning : Tone::Good, qt(m_trend->describe(change, view().unit()))};
}

} // namespace rdmascope
