// Runs of each kind that release 0.1.0 stored, each beside the CSV that it printed. These files never change.
#include "core/analysis/figures.h"
#include "core/base/text.h"
#include "core/compare/comparison.h"
#include "core/report/document.h"
#include "core/report/results.h"
#include "core/store/files.h"
#include "core/store/journal.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

class StoredByTheFirstRelease : public testing::TestWithParam<std::string> {};

TEST_P(StoredByTheFirstRelease, OpensWithEveryFigureThatItHad) {
    const auto stem = FIXTURES "/format-1/" + GetParam();
    const auto run = std::make_shared<const rdmascope::Run>(readRun(stem + ".rdmarun").value());
    EXPECT_TRUE(run->damagedLines.empty());
    const auto rows = split(resultsCsv(*run), "\n");
    const auto rowsThen = split(readFile(stem + ".csv", largestMessage).value(), "\n");
    ASSERT_GT(rowsThen.size(), 1);
    for (const auto& row : rowsThen) EXPECT_THAT(rows, testing::Contains(testing::StartsWith(row + ",")));
    EXPECT_THAT(markdownOf(makeReport({run})), testing::HasSubstr(run->series.at(0).step.test));
}

INSTANTIATE_TEST_SUITE_P(Each, StoredByTheFirstRelease,
                         testing::Values("verbs", "mpi", "variants", "matrix", "incast", "load", "resumed",
                                         "failed"),
                         [](const auto& each) { return each.param; });

// The fixture, with its last series measured after a resume, as that release would have done it.
rdmascope::Run withLastSeriesResumed(const std::string& fixture) {
    const auto file = FIXTURES "/format-1/" + fixture + ".rdmarun";
    const auto last = readRun(file).value().series.size() - 1;
    rdmascope::Run run;
    std::vector<Event> later{RunResumed{}};
    valueOrThrow(readEvents(file, [&](Event event) {
        const auto* visited = std::get_if<Visited>(&event);
        if (visited && visited->series == last)
            later.push_back(std::move(event));
        else
            reduce(run, std::move(event));
    }));
    for (auto& event : later) reduce(run, std::move(event));
    return run;
}

TEST(ResumedByTheFirstRelease, ASenderThatSentAloneIsNotAddedToTheIncast) {
    const auto run = withLastSeriesResumed("incast");
    EXPECT_EQ(incastSenders(run, run.series.front()).size(), run.series.size() - 1);
    EXPECT_EQ(incastSenders(run, run.series.back()).size(), 1U);
}

TEST(ResumedByTheFirstRelease, AVariantThatWasMeasuredAloneConfirmsNothing) {
    const auto whole = readRun(FIXTURES "/format-1/variants.rdmarun").value();
    EXPECT_TRUE(compare(sidesOf({&whole})).confirmed());
    const auto resumed = withLastSeriesResumed("variants");
    EXPECT_FALSE(compare(sidesOf({&resumed})).confirmed());
}

TEST(ResumedByTheFirstRelease, SamplesThatItsResumingHidAreAnEarlierAttempt) {
    const auto run = readRun(FIXTURES "/format-1/resumed.rdmarun").value();
    EXPECT_EQ(run.series.at(0).points.at(0).samples, 16);
    EXPECT_EQ(run.series.at(0).earlierAttempts.at(0).points.at(0).samples, 6);
}

} // namespace
} // namespace rdmascope
