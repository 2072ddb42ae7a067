#include "app/gui/compare/compareview.h"

#include "app/gui/charts/chartpane.h"
#include "app/gui/compare/blocktable.h"
#include "app/gui/report/exportdialog.h"
#include "app/gui/theme/banner.h"
#include "app/gui/window/mainwindow.h"
#include "core/import/open.h"
#include "core/store/journal.h"
#include "tests/gui/harness/harness.h"
#include "tests/unit/compare/simulation.h"

#include <gmock/gmock.h>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLabel>
#include <QPlainTextEdit>
#include <QPushButton>

namespace rdmascope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::shared_ptr<const rdmascope::Run> slowerInClassThree(const Plan& plan) {
    return std::make_shared<const rdmascope::Run>(simulate(plan, [](const Variant& variant, Bytes) {
        return variant.settings.text(key::tclass) == "3" ? 1500 : 1000;
    }));
}

bool bannerSays(const QWidget& view, const QString& name, const QString& words, Seconds limit = Seconds(30)) {
    const auto* banner = view.findChild<Banner*>(name);
    return soon([&] { return banner->isVisible() && banner->text().contains(words); }, limit);
}

bool verdictsSay(const QWidget& view, const QString& words, Seconds limit = Seconds(30)) {
    const auto says = [&](const QLabel* label) {
        return label->accessibleName() == "Verdicts" && label->text().contains(words);
    };
    return soon([&] { return std::ranges::any_of(view.findChildren<QLabel*>(), says); }, limit);
}

void choose(QComboBox& picker, int index) {
    picker.setCurrentIndex(index);
    emit picker.activated(index);
}

class Comparing : public testing::Test {
protected:
    void SetUp() override {
        view.resize(1000, 600);
        view.show();
        view.setRuns(
            {{slowerInClassThree(planWith({"test=tcp.lat,mpi.lat"}))},
             {slowerInClassThree(planWith({"test=tcp.lat,mpi.lat", "tclass=3", "env=X=<b>y</b>"}))}});
        ASSERT_TRUE(verdictsSay(view, "tcp.lat: B is 50% slower at every size."));
        QObject::connect(
            &view, &CompareView::rerunRequested, &view,
            [this](const Plan& plan) { view.runFinished(slowerInClassThree(plan)); }, Qt::QueuedConnection);
    }

    CompareView view;
};

TEST_F(Comparing, ShowsCurvesOverlaidWithTheirRatioOrSideBySideInTheSameTwoColours) {
    auto& pane = *qobject_cast<ChartPane*>(named<ComparePages>(view, "Comparison").currentWidget());
    ASSERT_EQ(pane.plots().size(), 2U);
    EXPECT_EQ(pane.plots()[0].curves.at(1).colour, 1);
    EXPECT_NEAR(pane.plots()[1].curves.at(0).samples.at(0).y, 1.5, 0.03);
    EXPECT_TRUE(pane.plots()[1].curves.at(0).samples.at(0).band);
    named<QCheckBox>(view, "Side by side").click();
    ASSERT_EQ(pane.plots().size(), 2U);
    EXPECT_EQ(pane.plots()[0].curves.at(0).colour, 0);
    EXPECT_EQ(pane.plots()[1].curves.at(0).colour, 1);
}

TEST_F(Comparing, ListsWhatDiffersAndTakesAnotherBaselineOrSingleSeries) {
    named<ComparePages>(view, "Comparison").setCurrentIndex(1);
    const auto& differences = named<BlockTable>(view, "Differences");
    ASSERT_EQ(differences.rowCount(), 2);
    EXPECT_EQ(differences.item(0, 3)->text(), "<b>y</b>");
    choose(named<QComboBox>(view, "Baseline"), 1);
    EXPECT_TRUE(verdictsSay(view, "A is 33% faster"));
    choose(named<QComboBox>(view, "Compare"), 1);
    EXPECT_TRUE(verdictsSay(view, "mpi.lat: D is "));
}

TEST_F(Comparing, OpensAtTheTestAndSizeOfTheLargestChange) {
    const auto plan = planWith({"test=tcp.lat,mpi.lat"});
    auto after = simulate(plan, always(1000));
    after.series[1] =
        simulate(plan, [](const Variant&, Bytes size) { return size.count == 256 ? 5000 : 1000; }).series[1];
    view.setRuns({{slowerInClassThree(plan)}, {std::make_shared<const rdmascope::Run>(after)}});
    ASSERT_TRUE(soon([&] {
        return view.headline()->lead.startsWith("B is 5.0 times slower than A in mpi.lat at 256 B.");
    }));
    EXPECT_EQ(named<QComboBox>(view, "Test").currentText(), "mpi.lat");
    EXPECT_TRUE(named<ChartPane>(view, "Charts").readout().contains("at 256 B"));
}

TEST_F(Comparing, ConfirmAndBisectShowTheirOutcomes) {
    EXPECT_TRUE(verdictsSay(view, "Unconfirmed"));
    named<QPushButton>(view, "Confirm").click();
    EXPECT_TRUE(verdictsSay(view, "Confirmed against A"));
    named<QPushButton>(view, "Bisect").click();
    EXPECT_TRUE(bannerSays(view, "outcome", "comes from tclass:"));
    EXPECT_EQ(named<BlockTable>(view, "Bisection").rowCount(), 3);
}

TEST_F(Comparing, AnotherToolsOutputCannotBeRunAgain) {
    const auto theirs =
        std::make_shared<const rdmascope::Run>(valueOrThrow(openRun(FIXTURES "/peers/qperf.txt")));
    view.setRuns({{slowerInClassThree(planWith({}))}, {theirs}});
    EXPECT_TRUE(verdictsSay(view, "another tool"));
    EXPECT_FALSE(named<QPushButton>(view, "Confirm").isEnabled());
    EXPECT_FALSE(named<QPushButton>(view, "Bisect").isEnabled());
}

TEST(ComparingInTheWindow, ConfirmRerunsTwoStoredPlansOnThisMachine) {
    const Scratch scratch;
    QStringList files;
    for (const std::string tclass : {"0", "8"}) {
        const auto plan = planWith({"sizes=8", "time=0.3", "tclass=" + tclass}, {"local"});
        auto journal = valueOrThrow(Journal::create(scratch.file(tclass + ".rdmarun"), false));
        for (const Event& event :
             std::vector<Event>{RunStarted{.plan = plan}, SeriesPlanned{{.test = "tcp.lat"}},
                                Visited{SeriesId(0), visitTaking(1000, true)}, SeriesEnded{}, RunEnded{}})
            valueOrThrow(journal.append(event));
        files << scratch.file(tclass + ".rdmarun").c_str();
    }
    MainWindow window;
    window.show();
    window.fileCommands().open(files);
    auto* view = window.findChild<CompareView*>();
    for (auto* tabs : window.findChildren<QTabWidget*>())
        if (tabs->isAncestorOf(view)) tabs->setCurrentWidget(view->parentWidget());
    ASSERT_TRUE(verdictsSay(*view, "Unconfirmed"));
    named<QPushButton>(*view, "Confirm").click();
    EXPECT_TRUE(verdictsSay(*view, "30 interleaved rounds", Seconds(120)));
}

TEST(Exporting, ThePreviewTheClipboardAndTheFileAreAnonymizedAlike) {
    const Scratch scratch;
    ExportDialog dialog({slowerInClassThree(planWith({}))}, RateUnit::Bits);
    dialog.show();
    auto& format = named<QComboBox>(dialog, "Format");
    format.setCurrentText("Markdown");
    const auto& preview = named<QPlainTextEdit>(dialog, "Preview");
    EXPECT_TRUE(preview.toPlainText().contains("To reproduce"));
    named<QPlainTextEdit>(dialog, "Your own text").setPlainText("Slow since Monday on n01.");
    named<QCheckBox>(dialog, "Commands").click();
    ASSERT_TRUE(soon([&] { return !preview.toPlainText().contains("To reproduce"); }));
    EXPECT_TRUE(preview.toPlainText().contains("Slow since Monday on n01."));
    named<QCheckBox>(dialog, "Anonymize").click();
    EXPECT_FALSE(named<QPushButton>(dialog, "Copy").isEnabled() && preview.toPlainText().contains("n01"));
    ASSERT_TRUE(soon([&] { return preview.toPlainText().contains("node-1"); }));
    named<QPushButton>(dialog, "Copy").click();
    EXPECT_EQ(QGuiApplication::clipboard()->text(), preview.toPlainText());

    format.setCurrentText("Charts as PNG");
    named<QPushButton>(dialog, "Copy").click();
    EXPECT_FALSE(QGuiApplication::clipboard()->image().isNull());

    dialog.saveAs(scratch.file("absent/report.html").c_str());
    EXPECT_TRUE(dialog.isVisible());
    dialog.saveAs(scratch.file("report.html").c_str());
    EXPECT_FALSE(dialog.isVisible());
    EXPECT_THAT(textOf(scratch.file("report.html")),
                testing::AllOf(HasSubstr("<svg"), Not(HasSubstr("n01"))));
}

} // namespace
} // namespace rdmascope::test
