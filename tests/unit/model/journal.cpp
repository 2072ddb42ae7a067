#include "core/store/journal.h"
#include "core/base/text.h"
#include "core/store/files.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

class RunFile : public testing::Test {
protected:
    void TearDown() override { std::filesystem::remove(file); }

    Result<rdmascope::Run> runOf(std::string_view text) const {
        EXPECT_TRUE(writeFile(file, text));
        return readRun(file);
    }

    static std::string smallRun() {
        const std::vector<std::uint64_t> samples{1000, 2000, 4000};
        const Visited visited{SeriesId(0), {.bytes = {8}, .messages = 3, .latency = Histogram::of(samples)}};
        std::string text;
        for (const Event& event : std::vector<Event>{RunStarted{}, SeriesPlanned{{.test = "tcp.lat"}},
                                                     visited, visited, SeriesEnded{}, RunEnded{}})
            text += encodeEvent(event) + "\n";
        return text;
    }

    std::filesystem::path file = testing::TempDir() + "journal-" + std::to_string(getpid()) + ".rdmarun";
};

TEST_F(RunFile, CutAtAnyByteOpensUpToTheCut) {
    const auto text = smallRun();
    std::uint64_t samples = 0;
    for (auto length = text.find('\n'); length <= text.size(); ++length) {
        const auto run = runOf(text.substr(0, length));
        ASSERT_TRUE(run) << length;
        EXPECT_EQ(run->status == Status::Complete, length + 1 >= text.size());
        const auto now =
            run->series.empty() || run->series[0].points.empty() ? 0 : run->series[0].points[0].samples;
        EXPECT_GE(now, std::exchange(samples, now));
    }
    EXPECT_EQ(samples, 6);
    EXPECT_THAT(runOf(text.substr(0, 9)).error().cause, testing::HasSubstr("header"));
}

TEST_F(RunFile, GoesOnAfterACutWithoutLosingAWholeEvent) {
    const auto text = smallRun();
    const auto secondVisitEnd = text.find('\n', text.rfind("\"visit\""));
    for (const auto& [length, samples] : {std::pair(secondVisitEnd, 6), std::pair(secondVisitEnd - 5, 3)}) {
        ASSERT_TRUE(writeFile(file, text.substr(0, length)));
        ASSERT_TRUE(Journal::reopen(file)->append(Annotated{{.name = "after"}}));
        const auto run = readRun(file);
        EXPECT_EQ(run->annotation.name, "after");
        EXPECT_EQ(run->series[0].points[0].samples, samples);
    }
}

TEST_F(RunFile, FromANewerVersionIsRefusedByName) {
    EXPECT_THAT(runOf(R"({"type":"rdmarun","format":3,"version":"9.0"})"
                      "\n")
                    .error()
                    .cause,
                testing::AllOf(testing::HasSubstr("format 3"), testing::HasSubstr("9.0"),
                               testing::HasSubstr(RDMASCOPE_VERSION)));
}

TEST_F(RunFile, ANumberThatDoesNotFitItsFieldIsRefused) {
    for (const std::string step : {R"({"sizes":[8,4.1e87]})", R"({"sizes":[-8]})", R"({"mtu":4294968320})",
                                   R"({"ends":[{"cpus":[1.5]}]})"}) {
        const auto event = decodeEvent(R"({"type":"series","step":)" + step + "}");
        ASSERT_FALSE(event) << step;
        EXPECT_THAT(event.error().cause, testing::HasSubstr("not a whole number")) << step;
    }
}

TEST_F(RunFile, DamageInTheMiddleIsNamedByLine) {
    auto text = smallRun();
    text.insert(text.find('\n') + 1, "{\"type\":\"ended\",\"series\":4}\n");
    const auto run = runOf(text).value();
    EXPECT_THAT(run.damagedLines, testing::ElementsAre(2));
    EXPECT_EQ(run.series.at(0).points.at(0).samples, 6);
}

TEST_F(RunFile, AnyOneDamagedLineCostsOnlyItselfAndNoSampleChangesItsSeries) {
    const auto whole = readRun(FIXTURES "/format-1.rdmarun").value();
    const auto lines = split(readFile(FIXTURES "/format-1.rdmarun", largestMessage).value(), "\n");
    const std::string zeros(300, '\0');
    for (std::size_t number = 1; number <= lines.size(); ++number) {
        const auto& line = lines[number - 1];
        for (const auto& damaged : {zeros + line, line.substr(0, 20) + zeros, std::string("what?")}) {
            SCOPED_TRACE(number);
            auto changed = lines;
            changed[number - 1] = damaged;
            const auto run = runOf(join(changed, "\n") + "\n").value();
            EXPECT_THAT(run.damagedLines, testing::ElementsAre(number));
            ASSERT_EQ(run.series.size(), whole.series.size());
            std::size_t visitsLost = 0;
            for (std::size_t i = 0; i < run.series.size(); ++i) {
                EXPECT_THAT(run.series[i].step.test, testing::AnyOf(whole.series[i].step.test, "unknown"));
                for (const auto& point : whole.series[i].points) visitsLost += point.passes.size();
                for (const auto& point : run.series[i].points) visitsLost -= point.passes.size();
            }
            EXPECT_EQ(visitsLost, contains(line, R"("type":"visit")") && !damaged.ends_with('}') ? 1 : 0);
        }
    }
}

TEST_F(RunFile, ANumberedSeriesKeepsItsPlaceAfterADamagedOne) {
    const auto run =
        runOf(encodeEvent(RunStarted{}) + "\nwhat?\n" +
              encodeEvent(SeriesPlanned{.step = {.test = "tcp.bw"}, .number = SeriesId(1)}) + "\n")
            .value();
    ASSERT_EQ(run.series.size(), 2);
    EXPECT_EQ(run.series[1].step.test, "tcp.bw");
}

TEST_F(RunFile, ALineOverTheLimitIsPassedOver) {
    auto text = smallRun();
    text.insert(text.find('\n') + 1, std::string(17U << 20U, 'x') + "\n");
    EXPECT_THAT(runOf(text).value().damagedLines, testing::ElementsAre(2));
}

TEST_F(RunFile, AnotherKindOfFileIsRefusedInPlainWords) {
    EXPECT_THAT(runOf("Notes\non the cluster\n").error().cause, testing::HasSubstr("It is not a run file."));
}

TEST_F(RunFile, HasOneWriterAtATime) {
    const auto first = Journal::create(file, false);
    ASSERT_TRUE(first);
    EXPECT_FALSE(Journal::create(file, true));
    EXPECT_FALSE(Journal::reopen(file));
}

// These files never change: every later version must open them.
TEST(FormatOne, RunsOpenWhole) {
    const auto run = readRun(FIXTURES "/format-1.rdmarun");
    ASSERT_TRUE(run) << run.error().cause;
    EXPECT_EQ(run->status, Status::Complete);
    EXPECT_EQ(run->annotation.name, "Format 1");
    EXPECT_EQ(run->plan.settings[key::gid], "vlan:100");
    EXPECT_EQ(run->inventory("rdma2")->port({"rxe0", 1})->gids.at(2).vlan, 100);
    EXPECT_EQ(run->inventory("rdma2")->mpi->version, "4.1.4");
    ASSERT_EQ(run->series.size(), 3);
    const auto &latency = run->series[0], &bandwidth = run->series[1], &mpi = run->series[2];
    EXPECT_EQ(latency.step.ends.at(1).gid->address, "10.77.100.2");
    EXPECT_EQ(latency.facts.at(0).granted.netdev, "eth1.100");
    EXPECT_GE(latency.facts.at(0).counters.ports.at({"rxe0", 1}).at("sent_pkts"), 80);
    EXPECT_EQ(latency.pointAt({4096})->histogram.count, 40);
    EXPECT_NEAR(latency.pointAt({8})->latency(Statistic::Median)->count(), 3713007.616, 0.001);
    EXPECT_NEAR(bandwidth.pointAt({4096})->rate()->bytesPerSecond, 6861611.137, 0.001);
    EXPECT_EQ(mpi.mpiParameters.at("pml"), "ucx");
    EXPECT_FALSE(run->log.empty());
}

TEST(FormatOne, PlansOpenWhole) {
    EXPECT_EQ(commandLine(*readPlan(FIXTURES "/format-1-plan.json")),
              "rdmascope run n01,n02 --test verbs.send.lat,mpi.lat --gid vlan:100 --srq --mca pml=ucx --on "
              "n02:cpu=3 --vary sl=0,3");
}

} // namespace
} // namespace rdmascope
