// The chart renderer, and the plots made from runs.
#include "app/gui/charts/chartpane.h"
#include "app/gui/charts/chartview.h"
#include "app/gui/charts/runplots.h"
#include "app/gui/charts/scale.h"
#include "tests/gui/harness/harness.h"

#include <QAbstractButton>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>
#include <QToolButton>
#include <QXmlStreamReader>

#include <numeric>

namespace rdmascope::test {
namespace {

Plot sizePlot(std::vector<Sample> samples) {
    return {.title = "Latency",
            .x = {.logarithmic = true},
            .y = {.quantity = Quantity::Time, .logarithmic = true},
            .curves = {{.label = "<b>a & b", .markers = false, .samples = std::move(samples)}}};
}

QString tickLabels(const Axis& axis, double low, double high, int most) {
    QStringList labels;
    for (const auto& tick : ticksOf(axis, {positionOf(axis, low), positionOf(axis, high)}, most))
        labels << tick.label;
    return labels.join(", ");
}

rdmascope::Run runWithSamples(std::size_t count) {
    std::vector<std::uint64_t> picoseconds(count);
    std::iota(picoseconds.begin(), picoseconds.end(), 1'000'000);
    picoseconds.back() = 500'000'000;
    return {
        .series = {{.step = {.test = "tcp.lat"},
                    .points = {{.bytes = {8}, .samples = count, .histogram = Histogram::of(picoseconds)}}}}};
}

TEST(Charts, TicksAreRoundInTheUnitThatIsShown) {
    EXPECT_EQ(tickLabels({.logarithmic = true}, 8, 1 << 20, 5), "16 B, 256 B, 4 KiB, 64 KiB, 1 MiB");
    EXPECT_EQ(tickLabels({.quantity = Quantity::Time, .logarithmic = true}, 400, 11000, 8),
              "500 ns, 1 µs, 2 µs, 5 µs, 10 µs");
    EXPECT_EQ(tickLabels({.quantity = Quantity::BitRate}, 0, 13e9, 3), "0 b/s, 50 Gb/s, 100 Gb/s");
    EXPECT_EQ(tickLabels({.quantity = Quantity::Percentile}, 0, 0.999995, 8),
              "0%, 90%, 99%, 99.9%, 99.99%, 99.999%");
    EXPECT_EQ(tickLabels({.quantity = Quantity::Elapsed}, 0, 3700, 3), "0 s, 30 min, 1 h");
}

TEST(Charts, AValueThatALogarithmicAxisCannotShowCostsOnlyItself) {
    const auto image =
        imageOf(pictureOf({sizePlot({{0, 1000}, {1, 0}, {2, NAN}, {4, -1}, {8, 1e300}, {16, 2000}})}), 1);
    int columnsWithLine = 0;
    for (int x = 0; x < image.width(); ++x)
        for (int y = 30; y < 270; ++y)
            if (const auto colour = image.pixelColor(x, y); colour.blue() > colour.red() + 100) {
                ++columnsWithLine;
                break;
            }
    EXPECT_GT(columnsWithLine, 550);
}

TEST(Charts, UsersTextStaysTextInSvg) {
    auto plot = sizePlot({{1, 1000}, {2, 2000}});
    plot.title = "</title><script>";
    QStringList texts;
    QXmlStreamReader reader(svgOf(pictureOf({plot})));
    while (!reader.atEnd())
        if (reader.readNext() == QXmlStreamReader::StartElement &&
            (reader.name() == u"text" || reader.name() == u"title"))
            texts << reader.readElementText();
    EXPECT_FALSE(reader.hasError());
    EXPECT_EQ(texts.count("</title><script>"), 2);
    EXPECT_EQ(texts.count("<b>a & b"), 1);
}

TEST(Charts, DraggingOnOneChartZoomsTheOtherToo) {
    std::vector<Sample> samples;
    for (int power = 0; power <= 20; ++power) samples.push_back({std::exp2(power), 1000});
    auto other = sizePlot(samples);
    other.title = "Other";
    ChartPane pane;
    pane.setPlots({sizePlot(samples), other});
    pane.resize(900, 500);
    pane.show();
    double picked = 0;
    QObject::connect(&pane, &ChartPane::xPicked, [&](double x) { picked = x; });
    auto& upper = named<ChartView>(pane, "Latency chart");
    auto& lower = named<ChartView>(pane, "Other chart");
    QTest::mousePress(&upper, Qt::LeftButton, {}, {upper.width() / 2, 100});
    QTest::mouseRelease(&upper, Qt::LeftButton, {}, {upper.width() - 20, 100});
    QTest::mouseClick(&lower, Qt::LeftButton, {}, {78, 100});
    EXPECT_GE(picked, 256);
    QTest::mouseClick(&named<QAbstractButton>(pane, "Reset zoom"), Qt::LeftButton);
    QTest::mouseClick(&lower, Qt::LeftButton, {}, {78, 100});
    EXPECT_EQ(picked, 1);
}

TEST(Charts, ACurveIsHiddenAnAxisSwitchedAndTheDataCopiedFromTheMenu) {
    auto plot = sizePlot({{8, 1000}, {16, 1500}});
    plot.x.title = "Size";
    plot.curves.push_back({.label = "other", .samples = {{16, 3000}}});
    ChartPane pane;
    pane.setPlots({plot});
    pane.show();
    auto& menu = *named<QToolButton>(pane, "Chart options ▾").menu();
    const auto choose = [&](const QString& caption) {
        emit menu.aboutToShow();
        for (auto* action : menu.findChildren<QAction*>())
            if (action->text() == caption) return action->trigger();
        FAIL() << caption.toStdString();
    };
    choose("Copy &data");
    EXPECT_EQ(QGuiApplication::clipboard()->text(),
              "Size (B)\tLatency · <b>a & b (ns)\tLatency · other (ns)\n8\t1000\n16\t1500\t3000\n");
    choose("Latency: logarithmic");
    choose("other");
    pane.setPlots({plot}); // as a live run does
    EXPECT_FALSE(pane.plots()[0].y.logarithmic);
    EXPECT_TRUE(pane.plots()[0].curves[1].samples.empty());
    EXPECT_TRUE(pane.readout().contains("other hidden"));
}

TEST(Charts, RepeatsMergeIntoTheirMedianAndRange) {
    auto plot = sizePlot({});
    plot.curves.clear();
    for (const double latency : {1000, 4000, 1200})
        plot.curves.push_back({.samples = {{8, latency}}, .subject = "mpi.lat"});
    const auto merged = ChartOptions{.mergesRepeats = true}.appliedTo({plot}).at(0).curves;
    ASSERT_EQ(merged.size(), 1U);
    EXPECT_EQ(merged[0].samples.at(0).y, 1200);
    EXPECT_EQ(merged[0].samples.at(0).band, (Range{1000, 4000}));
}

TEST(Charts, APassMarkIsDrawnWithItsOwnTestOnly) {
    auto run = runWithSamples(100);
    for (const auto* mark : {"p99<5us@8", "mpi.lat:median<1us", "bw>1Gb/s"})
        valueOrThrow(run.plan.settings.set(key::require, mark));
    const auto levels = latencyPlot(tracesOf({{.run = &run, .series = {SeriesId(0)}}})).levels;
    ASSERT_EQ(levels.size(), 1U);
    EXPECT_EQ(levels[0].y, 5000);
}

TEST(Charts, TheHistogramHoldsEverySampleAndTheTailStopsWhereTheSamplesDo) {
    const auto run = runWithSamples(1000);
    const auto traces = tracesOf({{.run = &run, .series = {SeriesId(0)}}});
    const auto bins = histogramPlot(traces, {8}).curves.at(0).samples;
    EXPECT_NEAR(std::accumulate(bins.begin(), bins.end(), 0.0,
                                [](double sum, const Sample& bin) { return sum + bin.y; }),
                1, 1e-9);
    EXPECT_GE(bins.back().x, 500'000);
    EXPECT_LE(tailPlot(traces, {8}).curves.at(0).samples.back().y, 0.997);
    EXPECT_TRUE(latencyPlot(traces, Statistic::P999).empty());
}

} // namespace
} // namespace rdmascope::test
