// The window with stored, dropped and pasted results.
#include "app/gui/charts/chartpane.h"
#include "app/gui/charts/chartview.h"
#include "app/gui/charts/heatmapview.h"
#include "app/gui/theme/tables.h"
#include "core/store/journal.h"
#include "tests/gui/desk/desk.h"
#include "tests/gui/desk/maderuns.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QMimeData>
#include <QRegularExpression>
#include <QTabBar>
#include <QTableView>
#include <QTextBrowser>

namespace rdmascope::test {
namespace {

QString store(const std::string& name, double nanoseconds = 2000) {
    return writeSweep(runsFolder() / (name + ".rdmarun"), {name, nanoseconds});
}

void clickRun(Desk& desk, const QString& name, bool onTick) {
    auto& table = named<QTableView>(desk.window, "Runs");
    QModelIndexList found;
    ASSERT_TRUE(soon([&] {
        return !(found = table.model()->match(table.model()->index(0, 0), Qt::DisplayRole, name)).isEmpty();
    }));
    table.setFocus();
    const auto box = table.visualRect(found.front());
    QTest::mouseClick(table.viewport(), Qt::LeftButton, {},
                      onTick ? QPoint(box.left() + 9, box.center().y()) : box.center());
}

TEST(Browsing, TickedRunsOverlayAndTheOlderAlwaysHasTheFirstColour) {
    store("before");
    writeSweep(runsFolder() / "after.rdmarun", {.name = "after", .nanoseconds = 3000, .day = 2});
    Desk desk;
    clickRun(desk, "after", false);
    ASSERT_TRUE(soon([&] { return desk.samplesDrawn() == 46; }));

    clickRun(desk, "before", true);
    ASSERT_TRUE(soon([&] { return desk.samplesDrawn() == 92; }));
    for (const auto& plot : desk.charts().plots())
        for (const auto& curve : plot.curves)
            EXPECT_EQ(curve.colour, curve.label.startsWith("before") ? 0 : 1);
    clickRun(desk, "before", true);
    EXPECT_TRUE(soon([&] { return desk.samplesDrawn() == 46; }));
}

TEST(Browsing, OpenedAndPastedResultsAreStillListedAfterARestart) {
    const Scratch scratch;
    const auto file = writeSweep(scratch.file("cluster.rdmarun"));
    {
        Desk desk;
        desk.open({file});
        QMimeData pasted;
        pasted.setText("# OSU MPI Latency Test v7.4\n# Size  Avg Latency(us)\n0 1.10\n1 1.20\n");
        desk.window.fileCommands().take(pasted);
        ASSERT_TRUE(soon([&] { return desk.samplesDrawn() == 2; }));
    }
    Desk desk;
    clickRun(desk, "Pasted results", false);
    EXPECT_TRUE(soon([&] { return desk.samplesDrawn() == 2; }));
    desk.type("Search runs", "cluster", false);
    clickRun(desk, "cluster.rdmarun", false);
    ASSERT_TRUE(soon([&] { return desk.samplesDrawn() == 46; }));
    desk.click("Take off the list");
    desk.click("Take out of the history");
    EXPECT_EQ(listLibrary().size(), 1U);
    EXPECT_TRUE(QFile::exists(file));
}

TEST(Browsing, ALaterRunIsHeldAgainstTheBaselineAndTheTrendMarksTheStep) {
    for (int day = 1; day <= 8; ++day)
        writeSweep(
            newRunFile(),
            {.name = "night " + std::to_string(day), .nanoseconds = day < 6 ? 2000.0 : 4000.0, .day = day});
    Desk desk;
    desk.type("Search runs", "night 1 03-01", false);
    clickRun(desk, "night 1", false);
    desk.click("Set as baseline");
    named<QAbstractButton>(desk.window, "Clear baseline");
    desk.type("Search runs", "", false);
    clickRun(desk, "night 8", false);
    EXPECT_TRUE(soon(
        [&] { return desk.label("Headline").startsWith("This run is 2.0 times slower than its baseline"); }));

    desk.showTab("Trend");
    ASSERT_TRUE(soon([&] { return desk.samplesDrawn() == 8; }));
    const auto& plot = desk.charts().plots().at(0);
    ASSERT_EQ(plot.landmarks.size(), 1U);
    EXPECT_EQ(plot.landmarks[0].x, plot.curves[0].samples[5].x);
    EXPECT_TRUE(desk.label("Headline").contains("on 2026-03-06"));
}

TEST(Browsing, ShownRunsOfOneNameAlsoBearTheirTime) {
    Desk desk;
    desk.open({store("baseline"), writeSweep(runsFolder() / "again.rdmarun", {"baseline"}), store("other")});
    QStringList names;
    for (const auto& run : desk.bench.runs.shown()) names << run.name;
    EXPECT_EQ(names.filter(QRegularExpression("^baseline .*:00$")).size(), 2);
    EXPECT_TRUE(names.contains("other"));
}

TEST(Browsing, RunsAreNamedSearchedAndMovedToTheTrash) {
    const auto file = store("first").toStdString();
    store("second");
    Desk desk;
    auto& table = named<QTableView>(desk.window, "Runs");
    const QAbstractItemModelTester tester(table.model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    clickRun(desk, "first", false);
    ASSERT_TRUE(soon([&] { return desk.shownRun() != nullptr; }));
    desk.press(Qt::Key_F2);
    QTest::keyClicks(QApplication::focusWidget(), "=new <b>firmware");
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
    ASSERT_TRUE(soon([&] { return desk.shownRun()->annotation.name == "=new <b>firmware"; }));
    EXPECT_EQ(valueOrThrow(readRun(file)).annotation.name, "=new <b>firmware");
    EXPECT_TRUE(selectedRowsAsText(table).contains("\n'=new <b>firmware\t"));

    desk.type("Search runs", "FIRMWARE", false);
    EXPECT_EQ(table.model()->rowCount(), 1);
    desk.click("Move to the trash…");
    desk.click("Move to the trash");
    EXPECT_FALSE(std::filesystem::exists(file));
    EXPECT_EQ(desk.bench.runs.rowCount(), 1);
    EXPECT_TRUE(std::filesystem::exists(dataFolder().parent_path() / "Trash/files/first.rdmarun"));
}

TEST(Browsing, ChartTableAndDistributionShareTheSelection) {
    Desk desk;
    desk.open({store("one")});
    auto& chart = named<ChartView>(desk.window, "Latency chart");
    for (int step = 0; step < 3; ++step) QTest::keyClick(&chart, Qt::Key_Right);
    EXPECT_TRUE(desk.charts().readout().contains("Bandwidth at 8 B"));
    desk.pick("Bandwidth unit", "GB/s");
    EXPECT_TRUE(desk.charts().readout().contains("MB/s"));

    desk.showTab("Table");
    auto& table = named<QTableView>(desk.window, "Figures");
    const QAbstractItemModelTester tester(table.model(),
                                          QAbstractItemModelTester::FailureReportingMode::Fatal);
    ASSERT_TRUE(soon([&] { return table.currentIndex().row() == 3; }));
    table.setFocus();
    QTest::keyClick(&table, Qt::Key_Down);
    table.sortByColumn(2, Qt::DescendingOrder);
    EXPECT_TRUE(soon([&] { return table.model()->index(0, 2).data() == "4 MiB"; }));

    desk.showTab("Distribution");
    EXPECT_TRUE(desk.charts().plots().at(0).subtitle.startsWith("16 B"));
    desk.showTab("Timeline");
    EXPECT_EQ(desk.charts().plots().at(0).curves.at(0).samples.size(), 4U);
}

TEST(Browsing, AMatrixOpensOnItsHeatMapAndSortsItsSlowNodeFirst) {
    const Scratch scratch;
    Desk desk;
    desk.open({writeMatrix(scratch.file("matrix.rdmarun"), 12)});
    auto& view = named<HeatMapView>(desk.window, "Heat map of pairs");
    const auto pairAt = [&](int row, int column) {
        return view.map() ? view.map()->describe(*view.map()->cellAt(row, column)) : QString();
    };
    ASSERT_TRUE(soon([&] { return pairAt(0, 9).startsWith("n1 ↔ n10"); }));
    EXPECT_TRUE(desk.label("Headline").startsWith("11 of 12 nodes pass. n2 "));
    desk.click("Copy bad nodes");
    EXPECT_EQ(QGuiApplication::clipboard()->text(), "n2");
    desk.pick("Order of the nodes", "result");
    EXPECT_TRUE(soon([&] { return pairAt(0, 9).contains("n2") && pairAt(0, 9).contains("slow"); }));
}

TEST(Browsing, TwoMatricesOpenAsOneOfRatios) {
    const Scratch scratch;
    Desk desk;
    desk.open(
        {writeMatrix(scratch.file("a.rdmarun"), 6, 1, 1), writeMatrix(scratch.file("b.rdmarun"), 6, 1, 3)});
    auto& view = named<HeatMapView>(named<QWidget>(desk.window, "Comparison"), "Heat map of pairs");
    ASSERT_TRUE(soon([&] { return view.map() != nullptr; }));
    EXPECT_NEAR(view.map()->cellAt(1, 4)->value.value(), 3, 0.05);
    EXPECT_NEAR(view.map()->cellAt(0, 4)->value.value(), 1, 0.05);
}

TEST(Browsing, AChartHasHalfOfASmallWindowAndCanFillIt) {
    Desk desk;
    desk.open({store("one")});
    const auto heightOfChart = [&] {
        QCoreApplication::processEvents();
        return named<ChartView>(desk.window, "Latency chart").height();
    };
    EXPECT_GE(heightOfChart(), 360);
    desk.click("Fill the window");
    EXPECT_TRUE(soon([&] { return heightOfChart() >= 560 && desk.charts().width() == 1280; }));
    desk.click("Fill the window");
    desk.open({store("two", 3000), store("three", 4000)});
    named<QWidget>(desk.window, "Comparison");
    EXPECT_GE(heightOfChart(), 360);
}

TEST(Browsing, HelpOpensTheManualAndEveryPageOfIt) {
    Desk desk;
    desk.press(Qt::Key_F1);
    auto& contents = named<QListWidget>(desk.window, "Contents");
    const auto& page = named<QTextBrowser>(desk.window, "Page of the manual");
    for (int row = 0; row < contents.count(); ++row) {
        contents.setCurrentRow(row);
        EXPECT_NE(contents.item(row)->text(), "");
        EXPECT_TRUE(page.toPlainText().startsWith(contents.item(row)->text()));
    }
}

TEST(Browsing, PastedOutputOpensEvenWhileTheNodeFieldHasTheFocus) {
    Desk desk;
    QGuiApplication::clipboard()->setText(
        "# OSU MPI Latency Test v7.4\n# Size  Avg Latency(us)\n0 1.10\n1 1.20\n2 1.30\n");
    desk.press(Qt::Key_V, Qt::ControlModifier);
    ASSERT_TRUE(soon([&] { return desk.samplesDrawn() == 3; }));
    EXPECT_TRUE(desk.plan().nodes.empty());
    EXPECT_TRUE(desk.charts().plots()[0].subtitle.startsWith("mean"));
    EXPECT_FALSE(named<QAbstractButton>(desk.window, "Run again").isEnabled());
}

TEST(Browsing, ADroppedFileWithNoResultsSaysWhyAndLosesNothing) {
    const Scratch scratch;
    Desk desk;
    desk.open({store("kept")});
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(QString::fromStdString(scratch.write("notes.txt", "nothing here\n")))});
    QDragEnterEvent enter({600, 300}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QDropEvent drop({600, 300}, Qt::CopyAction | Qt::MoveAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(&desk.window, &enter);
    QCoreApplication::sendEvent(&desk.window, &drop);
    EXPECT_TRUE(soon([&] { return desk.message().contains("notes.txt"); }));
    EXPECT_EQ(drop.dropAction(), Qt::CopyAction);
    EXPECT_EQ(desk.samplesDrawn(), 46U);
}

TEST(Browsing, EveryControlHasANameAndNoLabelReadsMarkup) {
    Desk desk;
    desk.open({store("one"), store("two", 3000)});
    desk.click("Advanced");
    for (auto* bar : desk.window.findChildren<QTabBar*>())
        for (int tab = 0; tab < bar->count(); ++tab) {
            bar->setCurrentIndex(tab);
            QCoreApplication::processEvents();
            for (const auto* widget : desk.window.findChildren<QWidget*>()) {
                if (!widget->isVisible()) continue;
                if (const auto* label = qobject_cast<const QLabel*>(widget)) {
                    EXPECT_EQ(label->textFormat(), Qt::PlainText) << label->text().toStdString();
                } else if ((widget->focusPolicy() & Qt::TabFocus) != 0 && !widget->focusProxy()) {
                    EXPECT_NE(widget->accessibleName() + widget->property("text").toString(), "")
                        << widget->metaObject()->className() << " under " << bar->tabText(tab).toStdString();
                }
            }
            EXPECT_EQ(desk.window.size(), QSize(1280, 720)) << bar->tabText(tab).toStdString();
        }
}

} // namespace
} // namespace rdmascope::test
