#include "app/gui/compare/compareview.h"

#include "app/gui/compare/blocktable.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "core/analysis/path.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/compare/confirm.h"
#include "core/compare/ratiomatrix.h"
#include "core/report/comparisontables.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QScrollArea>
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
    const bool sidesAreRuns = mode == CompareMode::Runs && runs.size() > 1;
    for (std::size_t place = 0; sidesAreRuns && place < sides.size(); ++place)
        if (!runs[place].name.isEmpty()) sides[place].title = runs[place].name.toStdString();
    if (const auto first = std::ranges::find(sides, baseline, &ComparedSide::name); first != sides.end())
        std::rotate(sides.begin(), first, first + 1);
    for (const auto* run : pointers) compared->findings[run] = diagnose(*run).findings;
    compared->comparison = compare(std::move(sides));
    if (sidesAreRuns && runs.size() == 2) compared->ratioMatrices = ratioMatricesOf(compared->comparison, 1);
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

std::string captionOf(const ComparedSide& side) {
    return side.name + (side.title.empty() ? "" : ": " + side.title);
}

// What the letters stand for.
std::vector<std::string> keyOf(const Comparison& comparison) {
    std::vector<std::string> key;
    for (const auto& side : comparison.sides)
        if (!side.title.empty()) key.push_back(captionOf(side));
    return key;
}

QString verdictText(const Comparison& comparison) {
    constexpr std::size_t mostLines = 40;
    auto lines = comparison.summary;
    if (lines.size() > mostLines) {
        lines.resize(mostLines);
        lines.back() = "The report has the rest.";
    }
    lines.push_back("\n" + comparison.standing());
    std::ranges::copy(comparison.notes, std::back_inserter(lines));
    if (const auto key = keyOf(comparison); !key.empty()) lines.push_back("\n" + join(key, "\n"));
    return qt(join(lines, "\n"));
}

} // namespace

CompareView::CompareView(QWidget* parent)
    : QWidget(parent),
      m_stack(new QStackedLayout),
      m_empty(paragraph({}, TextRole::Muted)),
      m_outcome(new Banner),
      m_pages(new ComparePages) {
    m_empty->setAlignment(Qt::AlignCenter);
    m_outcome->setObjectName("outcome");
    addVerdictPages();
    m_stack->addWidget(m_empty);
    m_stack->addWidget(m_pages);
    connect(m_pages, &ComparePages::pairPicked, this, &CompareView::showTestOf);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(6, 4, 6, 0);
    column->setSpacing(2);
    column->addWidget(makeToolRow());
    column->addLayout(m_stack, 1);
    column->addWidget(m_outcome);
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

void CompareView::addVerdictPages() {
    auto* differences = new QWidget;
    auto* column = new QVBoxLayout(differences);
    column->addWidget(m_differencesTitle = paragraph({}, TextRole::Muted));
    column->addWidget(m_trials = new BlockTable("Bisection"), 1);
    column->addWidget(m_differences = new BlockTable("Differences"), 1);
    m_trials->hide();
    m_pages->insertTab(1, differences, "What differs");

    auto* verdicts = new QWidget;
    auto* row = new QHBoxLayout(verdicts);
    m_verdicts = paragraph();
    m_verdicts->setAccessibleName("Verdicts");
    m_verdicts->setAlignment(Qt::AlignTop);
    row->addWidget(m_sides = new BlockTable("Sides"), 1);
    row->addWidget(scrolling(m_verdicts), 1);
    m_pages->insertTab(2, verdicts, "Verdicts");
}

std::optional<HeadlineText> CompareView::headline() const {
    if (!m_shown) return std::nullopt;
    const auto& comparison = m_shown->comparison;
    auto details = comparison.notes;
    details.insert(details.begin(), comparison.standing());
    if (const auto key = keyOf(comparison); key.size() == 2)
        details.insert(details.begin(), join(key, ". ") + ".");
    return HeadlineText{toneOf(markOf(comparison)), qt(comparison.headline()), qt(join(details, " "))};
}

void CompareView::setRuns(std::vector<ComparedRun> runs) {
    if (runs == m_runs) return;
    m_runs = std::move(runs);
    m_baselineName.clear();
    refresh();
}

void CompareView::setRateUnit(RateUnit unit) {
    m_unit = unit;
    if (m_shown) showVerdicts();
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
    m_baseline->clear();
    m_test->clear();
    if (m_shown) {
        listSidesAndTests();
        showVerdicts();
        const auto& change = m_shown->comparison.largestChange;
        showTestOf(change ? change->pairing : 0);
        m_pages->openAtLargestChange();
    }
    enableButtons();
    emit compared();
}

void CompareView::listSidesAndTests() {
    const auto& comparison = m_shown->comparison;
    for (const auto& side : comparison.sides) m_baseline->addItem(qt(captionOf(side)), qt(side.name));
    QStringList headings;
    for (const auto& pairing : comparison.pairings) headings << qt(pairing.heading);
    headings.removeDuplicates();
    m_test->addItems(m_mode->currentIndex() == 0 ? headings : QStringList{"All"});
}

void CompareView::showVerdicts() {
    const auto& comparison = m_shown->comparison;
    m_verdicts->setText(verdictText(comparison));
    auto sides = comparison.sides.size() > 2 ? sideTable(comparison, m_unit) : block::Table();
    m_sides->setVisible(!sides.rows.empty());
    m_sides->setTable(std::move(sides));

    const auto count = comparison.differences.size();
    m_pages->setTabText(m_pages->indexOf(m_differences->parentWidget()),
                        QString("What differs (%1)").arg(count));
    m_differencesTitle->setText(count == 0 ? "Nothing that was recorded differs."
                                           : qt(join(keyOf(comparison), " · ")));
    m_differences->setTable(differenceTable(comparison));
}

void CompareView::showTestOf(std::size_t pairing) {
    const auto& pairings = m_shown->comparison.pairings;
    if (pairing < pairings.size())
        m_test->setCurrentIndex(std::max(m_test->findText(qt(pairings[pairing].heading)), 0));
    showTest();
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
    present(std::make_shared<Compared>(
        Compared{{rerun}, {{rerun.get(), diagnose(*rerun).findings}}, std::move(*comparison)}));
    m_outcome->say(Tone::Info, "These are the figures of the confirming run.");
    m_outcome->addButton("Back to the stored runs", [this] {
        m_rerun.reset();
        QMetaObject::invokeMethod(this, &CompareView::refresh, Qt::QueuedConnection);
    });
}

void CompareView::showBisection(const Run& rerun) {
    const auto& outcome = m_rerun->outcome = m_rerun->bisection->read(rerun, m_rerun->outcome);
    m_outcome->say(outcome.result == BisectResult::Unclear && !outcome.next ? Tone::Warning : Tone::Info,
                   qt(outcome.summary));
    m_trials->setTable(trialTable(outcome));
    m_trials->setVisible(!outcome.trials.empty());
    if (!outcome.trials.empty()) m_pages->setCurrentWidget(m_trials->parentWidget());
    if (outcome.next) // once the window has put the last run away
        QMetaObject::invokeMethod(
            this, [this, plan = *outcome.next, name = qt(rerun.annotation.name)] { request(plan, name); },
            Qt::QueuedConnection);
}

} // namespace rdmascope
