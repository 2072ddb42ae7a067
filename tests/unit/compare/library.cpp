#include "core/store/library.h"

#include "core/import/open.h"
#include "core/store/journal.h"
#include "tests/support/child.h"
#include "tests/unit/compare/simulation.h"

#include <gmock/gmock.h>

#include <fstream>

namespace rdmascope::test {
namespace {

Journal begun(const std::string& file, const std::string& startedAt) {
    auto journal = valueOrThrow(Journal::create(file, false));
    for (const Event& event : std::vector<Event>{
             RunStarted{.startedAt = startedAt, .plan = {.nodes = {"n01", "n02"}}},
             Annotated{{.name = "First name"}}, SeriesPlanned{{.test = "verbs.send.lat"}},
             SeriesPlanned{{.test = "verbs.write.bw"}}, Visited{SeriesId(0), visitTaking(1000, true)}})
        valueOrThrow(journal.append(event));
    return journal;
}

TEST(Library, ListsTheNewestFirstAndTellsEndedRunningAndInterruptedApart) {
    const Scratch folder;
    valueOrThrow(begun(folder.file("c.rdmarun"), "2026-03-01T00:00:00Z")
                     .append(RunEnded{Status::Complete, Seconds(4)}));
    begun(folder.file("b.rdmarun"), "2026-03-02T00:00:00Z");
    const auto running = begun(folder.file("a.rdmarun"), "2026-03-03T00:00:00Z");
    folder.write("junk.rdmarun", "junk\n");
    const auto runs = listRuns(folder.path());
    ASSERT_EQ(runs.size(), 3U);
    EXPECT_EQ(runs[0].status, Status::Running);
    EXPECT_EQ(runs[1].status, Status::Partial);
    EXPECT_EQ(runs[2].status, Status::Complete);
    EXPECT_EQ(runs[2].annotation.name, "First name");
    EXPECT_EQ(runs[2].nodes, (Words{"n01", "n02"}));
    EXPECT_EQ(runs[2].tests, (Words{"verbs.send.lat", "verbs.write.bw"}));
    EXPECT_FALSE(annotateRun(runs[0].file, {.name = "Too early"}));
    EXPECT_TRUE(listRuns(folder.path() / "absent").empty());
}

TEST(Library, TheLastAnnotationHoldsHoweverLongAndCanBeSearched) {
    const Scratch folder;
    const auto file = folder.file("a.rdmarun");
    valueOrThrow(begun(file, "2026-03-01T00:00:00Z").append(RunEnded{Status::Cancelled}));
    valueOrThrow(annotateRun(file, {.name = "Second name", .notes = std::string(9000, 'x')}));
    valueOrThrow(
        annotateRun(file, {"After the Upgrade", {"rack7"}, std::string(9000, 'y') + R"( "type":"end")"}));
    const auto run = valueOrThrow(summarizeRun(file));
    EXPECT_EQ(run.status, Status::Cancelled);
    EXPECT_EQ(run.annotation.name, "After the Upgrade");
    EXPECT_EQ(valueOrThrow(openRun(file)).annotation.notes, run.annotation.notes);
    EXPECT_TRUE(matches(run, "upgrade RACK7 n02 write.bw 2026-03 cancelled"));
    EXPECT_FALSE(matches(run, "upgrade rack8"));
}

TEST(Library, TheMeasurementsAreNotRead) {
    const Scratch folder;
    const auto file = folder.file("a.rdmarun");
    begun(file, "2026-03-01T00:00:00Z");
    std::ofstream(file, std::ios::app) << "not an event\n" << encodeEvent(RunEnded{}) << '\n';
    EXPECT_EQ(valueOrThrow(readRun(file)).damagedLines.size(), 1U);
    EXPECT_EQ(valueOrThrow(summarizeRun(file)).status, Status::Complete);
}

TEST(Library, ARunWhoseFirstBlockNeverReachedTheDiskStillOpens) {
    const Scratch folder;
    const auto file =
        folder.write("a.rdmarun", std::string(200, '\0') + '\n' + encodeEvent(RunEnded{}) + '\n');
    EXPECT_EQ(valueOrThrow(openRun(file)).damagedLines.size(), 1U);
}

TEST(Library, AnotherToolsFileIsNeverWrittenTo) {
    const Scratch folder;
    const auto file = folder.write("osu.txt", "# Size Latency (us)\n8 1.00");
    EXPECT_FALSE(annotateRun(file, {.name = "Mine"}));
    EXPECT_EQ(textOf(file), "# Size Latency (us)\n8 1.00");
}

} // namespace
} // namespace rdmascope::test
