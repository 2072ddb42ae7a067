// What was not measured has not passed, and what rests on few samples says so.
#include "core/analysis/coverage.h"
#include "core/analysis/matrix.h"
#include "core/analysis/path.h"
#include "core/analysis/requirements.h"
#include "core/analysis/wording.h"
#include "tests/unit/analysis/facts.h"

#include <gmock/gmock.h>

namespace rdmascope::facts {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Failure noRoute{FailureKind::Connection, "n4", "No route to host."};

bool involvesN4(const Series& series) {
    return series.step.from() == "n4" || series.step.to() == "n4";
}

// Four nodes, of which n4 was never reached. A file of format 1 has no series for its pairs.
Run withDeadNode(bool hasItsSeries) {
    auto run = cluster("tcp.bw", 4, [](int from, int to) { return 90 + from + to / 10.0; });
    set(run.plan.settings, "require", "bw>1Gb/s");
    run.status = Status::Partial;
    run.failures = {noRoute};
    run.nodes.pop_back();
    if (!hasItsSeries) std::erase_if(run.series, involvesN4);
    for (auto& series : run.series) {
        if (!involvesN4(series)) continue;
        const Step step{.test = "tcp.bw",
                        .definition = Definition::OneWay,
                        .ends = {{series.step.from()}, {series.step.to()}}};
        series = {.step = step, .status = Status::Failed, .failure = noRoute};
    }
    return run;
}

std::vector<std::string> missedMarks(const Run& run) {
    std::vector<std::string> missed;
    for (const auto& check : checkRequirements(run))
        if (!check.met) missed.push_back(check.measured);
    return missed;
}

TEST(Unmeasured, PairsOfADeadNodeMissTheMarkAndStayInTheMatrix) {
    for (const bool hasItsSeries : {false, true}) {
        SCOPED_TRACE(hasItsSeries);
        const auto run = withDeadNode(hasItsSeries);
        EXPECT_EQ(checkRequirements(run).size(), 12U);
        EXPECT_EQ(missedMarks(run), std::vector<std::string>(6, "not measured at 1 MiB"));
        const auto matrix = matricesOf(run).at(0);
        EXPECT_EQ(matrix.nodes, run.plan.nodes);
        const auto summary = summaryOf(matrix);
        EXPECT_EQ(summary.notMeasured, 6U);
        EXPECT_EQ(formatCell(matrix, summary.best(), RateUnit::Bits), "93.2 Gb/s");
        EXPECT_EQ(formatCell(matrix, summary.middle(), RateUnit::Bits), "92.1 Gb/s");
        EXPECT_EQ(formatCell(matrix, summary.worst(), RateUnit::Bits), "91.2 Gb/s");
        const auto diagnosis = diagnose(run);
        EXPECT_THAT(summaryText(run),
                    testing::AllOf(HasSubstr("6 of 12 pairs were not measured"), HasSubstr("92.1 Gb/s")));
        ASSERT_EQ(diagnosis.findings.size(), 1U);
        EXPECT_THAT(diagnosis.findings[0].nodes, ElementsAre("n4"));
        EXPECT_EQ(failureReports(run, diagnosis).size(), 1U);
    }
}

TEST(Unmeasured, ARunThatWasCutWhilePlanningDoesNotPass) {
    auto run = pair();
    set(run.plan.settings, "require", "median<1ms");
    run.status = Status::Partial;
    EXPECT_THAT(missedMarks(run), ElementsAre("the run is not complete"));
    set(run.plan.settings, "test", "verbs.send.lat,tcp.lat");
    ASSERT_THAT(missedMarks(run), ElementsAre("not measured"));
    EXPECT_EQ(describeSubject(checkRequirements(run).back()), "tcp.lat n1 → n2");
}

TEST(Unmeasured, ASeriesThatWasCutShortMissesAMarkThatItsFigureMeets) {
    auto run = pair();
    set(run.plan.settings, "require", "median<1ms");
    run.status = run.series[0].status = Status::Partial;
    EXPECT_THAT(missedMarks(run), ElementsAre("1.50 µs at 8 B, but the series is partial"));
}

TEST(Unmeasured, ASeriesWhoseLineIsDamagedIsNotJudgedAndItsPairDoesNotPass) {
    auto run = pair();
    set(run.plan.settings, "require", "median<1ms");
    set(run.plan.settings, "test", "verbs.send.lat");
    run.series[0] = {.step = {.test = "unknown"}, .status = Status::Complete, .points = run.series[0].points};
    run.damagedLines = {4};
    EXPECT_THAT(missedMarks(run), ElementsAre("not measured"));
    EXPECT_EQ(summaryText(run), "");
    EXPECT_THAT(findingsOf(run, "damaged-file").at(0).evidence, HasSubstr("1 series"));
}

TEST(Requirements, JudgeTheLoadedFigureToo) {
    auto run = pair();
    set(run.plan.settings, "require", "median<1ms");
    auto& loaded = run.series.emplace_back(Series(run.series[0]));
    loaded.step.purpose = Purpose::UnderLoad;
    loaded.points[0] = latencyPoint(8, 3.93e6);
    EXPECT_THAT(missedMarks(run), ElementsAre("3.93 ms at 8 B under load"));
}

TEST(Requirements, DoNotJudgeAnEarlierAttempt) {
    auto run = pair();
    set(run.plan.settings, "require", "max<1ms");
    run.series[0].earlierAttempts = {run.series[0]};
    run.series[0].earlierAttempts[0].points[0] = latencyPoint(8, 618e6);
    EXPECT_THAT(missedMarks(run), testing::IsEmpty());
    EXPECT_THAT(findingsOf(run, "resumed").at(0).evidence, HasSubstr("maximum of 618 ms"));
}

TEST(FewSamples, AreMarkedBelowThirtyInHeadlineVerdictMarkAndMatrix) {
    for (const std::size_t samples : {29, 30}) {
        auto run = cluster("tcp.lat", 3, [](int, int) { return 1500; });
        set(run.plan.settings, "require", "median<1ms");
        for (auto& series : run.series) series.points = {latencyPoint(8, 1500, samples)};
        for (const auto& text :
             {headlineText(run, run.series[0]), summaryText(run), checkRequirements(run)[0].measured})
            EXPECT_EQ(text.find("(only 29 samples)") != std::string::npos, samples == 29) << text;
        const auto matrix = matricesOf(run).at(0);
        EXPECT_EQ(formatCell(matrix, matrix.cells[0], RateUnit::Bits),
                  samples == 29 ? "1.50 µs *" : "1.50 µs");
    }
}

} // namespace
} // namespace rdmascope::facts
