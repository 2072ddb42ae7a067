#include "app/gui/compare/compareview.h"

#include "app/gui/compare/blocktable.h"
#include "app/gui/theme/banner.h"
#include "app/gui/theme/plaintext.h"
#include "core/analysis/path.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/compare/confirm.h"
#include "core/report/comparisontables.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QStackedLayout>

#include <numeric>

namespace rdmascope {
namespace {

enum class CompareMode { Runs, LatencySeries, BandwidthSeries };

std::vector<ComparedSide> seriesSides(const std::vector<const Run*>& runs, bool latency) {
    constexpr std::size_t mostSeries = 16;
    std::vector<ComparedSide> sides;
    for (const auto* run : runs)
        for (const auto index : run->seriesIds())
            if (const auto& series = run->series[index];
                sides.size() < mostSeries && series.step.isLatency() == latency && !series.points.empty())
                sides.push_back({letterName(sides.size()),
                                 (runs.size() == 1 ? "" : runTitle(*run) + " · ") + seriesLabel(*run, series),
                                 run,
                                 {index}});
    return sides;
}

// Nothing where there are not two sides.
std::shared_ptr<const Compared> compareSides(const std::vector<ComparedRun>& runs, CompareMode mode,
                                             const std::string& baseline) {
    auto compared = std::make_shared<Compared>();
    for (const auto& each : runs) compared->runs.push_back(each.run);
    const auto pointers = pointersTo(compared->runs);
    auto sides = mode == CompareMode::Runs ? sidesOf(pointers)
                                           : seriesSides(pointers, mode == CompareMode::LatencySeries);
    if (sides.size() < 2) return nullptr;
    const bool ownColours = mode == CompareMode::Runs && runs.size() > 1;
    for (std::size_t place = 0; ownColours && place < sides.size(); ++place)
        if (!runs[place].name.isEmpty()) sides[place].title = runs[place].name.toStdString();
    for (std::size_t place = 0; place < sides.size(); ++place)
        compared->colours.push_back(ownColours ? runs[place].colour
                                               : runs.front().colour + static_cast<int>(place));
    if (const auto first = std::ranges::find(sides, baseline, &ComparedSide::name); first != sides.end()) {
        const auto colour = compared->colours.begin() + (first - sides.begin());
        std::rotate(compared->colours.begin(), colour, colour + 1);
        std::rotate(sides.begin(), first, first + 1);
    }
    for (const auto* run : pointers) compared->findings[run] = diagnose(*run).findings;
    compared->comparison = compare(std::move(sides));
    return compared;
}

QComboBox* addPicker(QHBoxLayout& row, const QString& caption, int stretch) {
    auto* picker = new QComboBox;
    picker->setAccessibleName(caption);
    picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    picker->setMinimumContentsLength(8);
    row.addWidget(plainLabel(caption, TextRole::Muted));
    row.addWidget(picker, stretch);
    return picker;
}

QString verdictText(const Comparison& comparison) {
    constexpr std::size_t mostLines = 4;
    auto lines = comparison.summary;
    if (lines.size() > mostLines) {
        lines.resize(mostLines);
        lines.back() = "The report has the rest.";
    }
    lines.push_back(comparison.standing() +
                    (comparison.differences.empty() ? " Nothing that was recorded differs." : ""));
    for (std::size_t index = 0; index < std::min<std::size_t>(comparison.notes.size(), 2); ++index)
        lines.back() += " " + comparison.notes[index];
    return qt(join(lines, "\n"));
}

} // namespace

CompareView::CompareView(QWidget* parent)
    : QWidget(parent),
      m_stack(new QStackedLayout),
      m_empty(paragraph({}, TextRole::Muted)),
      m_verdict(new Banner),
      m_outcome(new Banner),
      m_pages(new ComparePages) {
    m_empty->setAlignment(Qt::AlignCenter);
    m_verdict->setObjectName("verdict");
    m_verdict->setClosable(false);
    m_outcome->setObjectName("outcome");
    auto* splitter = new QSplitter;
    splitter->addWidget(m_pages);
    splitter->addWidget(makeSidePanel());
    splitter->setSizes({640, 360});
    splitter->setHandleWidth(1);
    splitter->setCollapsible(0, false);
    m_stack->addWidget(m_empty);
    m_stack->addWidget(splitter);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 6, 6, 0);
    column->addWidget(makeToolRow());
    column->addWidget(m_verdict);
    column->addWidget(m_outcome);
    column->addLayout(m_stack, 1);
    present(nullptr);
}

QWidget* CompareView::makeToolRow() {
    auto* tools = new QWidget;
    auto* row = new QHBoxLayout(tools);
    row->setContentsMargins({});
    m_mode = addPicker(*row, "Compare", 2);
    m_mode->addItems({"Runs or variants", "Latency series", "Bandwidth series"});
    m_baseline = addPicker(*row, "Baseline", 3);
    m_test = addPicker(*row, "Test", 2);
    m_confirm = new QPushButton("Confirm");
    m_bisect = new QPushButton("Bisect");
    auto* report = new QPushButton("Report…");
    for (auto* button : {m_confirm, m_bisect, report}) row->addWidget(button);

    connect(m_mode, &QComboBox::currentIndexChanged, this, [this] {
        m_baselineName.clear();
        refresh();
    });
    connect(m_baseline, &QComboBox::activated, this, [this] {
        m_baselineName = m_baseline->currentData().toString();
        refresh();
    });
    connect(m_test, &QComboBox::activated, this, &CompareView::showTest);
    connect(m_confirm, &QPushButton::clicked, this, &CompareView::confirm);
    connect(m_bisect, &QPushButton::clicked, this, &CompareView::bisect);
    connect(report, &QPushButton::clicked, this, [this] {
        auto runs = m_shown->runs;
        std::stable_partition(runs.begin(), runs.end(), [&](const auto& run) {
            return run.get() == m_shown->comparison.sides.front().run;
        });
        emit reportRequested(runs);
    });
    connect(this, &CompareView::compared, report, [this, report] { report->setEnabled(m_shown != nullptr); });
    return tools;
}

QWidget* CompareView::makeSidePanel() {
    auto* panel = new QWidget;
    auto* column = new QVBoxLayout(panel);
    column->setContentsMargins(4, 4, 0, 0);
    column->addWidget(m_differencesTitle = paragraph({}, TextRole::Muted));
    column->addWidget(m_differences = new BlockTable("Differences"), 1);
    column->addWidget(m_trials = new BlockTable("Bisection"), 1);
    m_trials->hide();
    return panel;
}

void CompareView::setRuns(std::vector<ComparedRun> runs) {
    if (runs == m_runs) return;
    m_runs = std::move(runs);
    m_baselineName.clear();
    refresh();
}

void CompareView::setRateUnit(RateUnit unit) {
    m_unit = unit;
    showTest();
}

void CompareView::setBusy(bool busy) {
    m_busy = busy;
    enableButtons();
}

void CompareView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    if (m_stale) refresh();
}

void CompareView::refresh() {
    const int generation = ++m_generation;
    m_stale = !isVisible();
    if (m_stale) return;
    m_jobs.replace(
        [runs = m_runs, mode = static_cast<CompareMode>(m_mode->currentIndex()),
         baseline = m_baselineName.toStdString()] {
            return runs.empty() ? nullptr : compareSides(runs, mode, baseline);
        },
        [this, generation](std::shared_ptr<const Compared> result) {
            if (generation != m_generation) return;
            m_stored = std::move(result);
            m_outcome->hide();
            m_trials->hide();
            present(m_stored);
        });
}

void CompareView::present(std::shared_ptr<const Compared> result) {
    m_shown = std::move(result);
    m_stack->setCurrentIndex(m_shown ? 1 : 0);
    m_empty->setText(
        m_runs.size() == 1
            ? "Tick a second run in the list of runs, or compare this one's series with the picker above."
            : "Tick two runs or more in the list of runs, or drop other tools' output on the window.");
    const auto test = m_test->currentText();
    m_baseline->clear();
    m_test->clear();
    m_verdict->hide();
    if (m_shown) {
        const auto& comparison = m_shown->comparison;
        std::vector<std::string> legend;
        for (const auto& side : comparison.sides) {
            const auto caption = side.name + (side.title.empty() ? "" : ": " + side.title);
            m_baseline->addItem(qt(caption), qt(side.name));
            if (!side.title.empty() && comparison.sides.size() <= 4) legend.push_back(caption);
        }
        QStringList headings;
        for (const auto& pairing : comparison.pairings) headings << qt(pairing.heading);
        headings.removeDuplicates();
        m_test->addItems(m_mode->currentIndex() == 0 ? headings : QStringList{"All"});
        m_test->setCurrentIndex(std::max(m_test->findText(test), 0));
        const auto unlessWorse = comparison.any(Verdict::Better) ? Tone::Good : Tone::Info;
        m_verdict->say(comparison.worse() ? Tone::Warning : unlessWorse, verdictText(comparison));
        m_differences->parentWidget()->setVisible(!comparison.differences.empty());
        m_differencesTitle->setText(qt(join(legend, "\n")));
        m_differencesTitle->setVisible(!legend.empty());
        auto differences = differenceTable(comparison);
        differences.dropColumn(1); // the kind, for which there is no room
        m_differences->setTable(std::move(differences));
    }
    showTest();
    enableButtons();
    emit compared();
}

void CompareView::showTest() {
    if (!m_shown) return;
    std::vector<std::size_t> shown;
    const auto& pairings = m_shown->comparison.pairings;
    for (std::size_t index = 0; index < pairings.size(); ++index)
        if (m_mode->currentIndex() != 0 || qt(pairings[index].heading) == m_test->currentText())
            shown.push_back(index);
    m_pages->setPairings(m_shown, std::move(shown), m_unit);
}

void CompareView::enableButtons() {
    const auto offer = [&](QPushButton* button, const QString& help, const auto& attempt) {
        const auto possible = m_stored && !m_busy ? attempt()
                                                  : fail(FailureKind::Usage, m_busy ? "A run is in progress."
                                                                                    : help.toStdString());
        button->setEnabled(possible.has_value());
        button->setToolTip(plainToolTip(possible ? help : qt(possible.error().message())));
    };
    const auto rerunnable = [&]() -> Result<void> {
        if (std::ranges::none_of(m_stored->comparison.sides, &ComparedSide::imported)) return {};
        return fail(FailureKind::Usage, "Another tool's output has no plan to run again.");
    };
    offer(m_confirm, "Runs the plans again, interleaved on fresh connections, which rules out drift.",
          rerunnable);
    offer(m_bisect, "Runs the differences one at a time, to name the cause of the change.",
          [&]() -> Result<void> {
              return m_stored->comparison.sides.size() == 2
                         ? rerunnable()
                         : fail(FailureKind::Usage, "Bisecting takes exactly two sides.");
          });
}

void CompareView::request(const Plan& plan, const QString& name) {
    if (m_rerun) m_rerun->plan = plan;
    emit rerunRequested(plan, name);
}

void CompareView::confirm() {
    const auto plan = confirmPlan(m_stored->comparison);
    if (!plan) return m_outcome->say(plan.error());
    m_rerun = {.of = m_stored};
    m_outcome->hide();
    request(*plan, "Confirm " + qt(m_stored->comparison.sides.back().title));
}

void CompareView::bisect() {
    const auto bisection = Bisection::of(m_stored->comparison);
    if (!bisection) return m_outcome->say(bisection.error());
    m_rerun = {.of = m_stored, .bisection = *bisection};
    m_outcome->hide();
    request(bisection->plan(), "Bisect " + qt(bisection->focus()));
}

void CompareView::runFinished(const std::shared_ptr<const Run>& run) {
    if (!m_rerun || run->plan != m_rerun->plan) return;
    if (m_rerun->bisection)
        showBisection(*run);
    else
        showConfirmation(run);
}

void CompareView::showConfirmation(const std::shared_ptr<const Run>& rerun) {
    auto comparison = readConfirmation(m_rerun->of->comparison, *rerun);
    if (!comparison) return m_outcome->say(comparison.error());
    present(std::make_shared<Compared>(Compared{
        {rerun}, {{rerun.get(), diagnose(*rerun).findings}}, m_rerun->of->colours, std::move(*comparison)}));
    m_verdict->addButton("Back to the stored runs", [this] {
        m_rerun.reset();
        QMetaObject::invokeMethod(this, &CompareView::refresh, Qt::QueuedConnection);
    });
}

void CompareView::showBisection(const Run& rerun) {
    const auto& outcome = m_rerun->outcome = m_rerun->bisection->read(rerun, m_rerun->outcome);
    m_outcome->say(outcome.result == BisectResult::Unclear && !outcome.next ? Tone::Warning : Tone::Info,
                   qt(outcome.summary));
    auto trials = trialTable(outcome);
    trials.dropColumn(1); // what each is held against, which its name tells
    m_trials->setTable(std::move(trials));
    m_trials->setVisible(!outcome.trials.empty());
    if (!outcome.trials.empty()) m_trials->parentWidget()->show();
    if (outcome.next) // once the window has put the last run away
        QMetaObject::invokeMethod(
            this, [this, plan = *outcome.next, name = qt(rerun.annotation.name)] { request(plan, name); },
            Qt::QueuedConnection);
}

} // namespace rdmascope
