// Charts against settings and against time.
#include "app/gui/charts/chartpane.h"
#include "app/gui/charts/chartview.h"
#include "app/gui/charts/scale.h"
#include "tests/gui/desk/desk.h"

#include <QTest>

namespace rdmascope::test {
namespace {

TEST(Axes, TheAxisSuitsTheRunAndCanBeChanged) {
    Desk desk;
    Plan plan;
    for (const auto& [name, value] :
         {std::pair{"test", "tcp.lat"}, {"sizes", "8"}, {"iters", "100"}, {"rounds", "1"}})
        valueOrThrow(plan.settings.setAsTyped(name, value));
    for (const auto* varied : {"wait=poll,events", "tclass=0..64:32"}) valueOrThrow(plan.addVaried(varied));
    desk.bench.draft.load(plan);
    ASSERT_EQ(desk.runToEnd().status, Status::Complete) << desk.message().toStdString();
    desk.showTab("Curves");
    EXPECT_EQ(desk.charts().plots().at(0).cells.size(), 6U);

    desk.pick("Horizontal axis", "Against tclass");
    EXPECT_EQ(desk.charts().plots().at(0).x.quantity, Quantity::Number);
    desk.pick("Horizontal axis", "Distribution");
    EXPECT_EQ(desk.charts().plots().at(0).title, "Histogram");
    desk.pick("Horizontal axis", "Against time");
    EXPECT_EQ(desk.charts().plots().at(0).x.quantity, Quantity::Clock);
    EXPECT_TRUE(desk.label("Story of the slow sample").contains("longer than usual"));
}

TEST(Axes, AClickPicksTheStallUnderItAndNotThePassBesideIt) {
    Plot plot{.title = "Latency",
              .x = {.quantity = Quantity::Elapsed, .range = Range{0, 10}},
              .y = {.quantity = Quantity::Time, .range = Range{0, 100}}};
    plot.curves = {{.samples = {{4.9, 1}, {5, 1}, {5.1, 1}}},
                   {.samples = {{.x = 5.05, .y = 50, .story = "held up"}}, .joined = false}};
    ChartPane pane;
    pane.setPlots({plot});
    pane.resize(900, 500);
    pane.show();
    double picked = 0;
    QObject::connect(&pane, &ChartPane::xPicked, [&](double x) { picked = x; });
    auto& chart = named<ChartView>(pane, "Latency chart");
    const auto x = fitX({&plot});
    const auto stall =
        Viewport::within(chart.rect(), plot, x, fitY({&plot}, x)).pixel(plot, 5.05, 50).toPoint();
    QTest::mouseClick(&chart, Qt::LeftButton, {}, stall + QPoint(5, 0));
    EXPECT_EQ(picked, 5.05);
}

} // namespace
} // namespace rdmascope::test
