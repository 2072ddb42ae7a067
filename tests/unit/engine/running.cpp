// Scheduling, resuming and time-outs, against scripted agents.
#include "core/analysis/figures.h"
#include "core/analysis/findings.h"
#include "core/analysis/requirements.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"
#include "core/store/files.h"
#include "tests/unit/engine/scriptedcluster.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>

namespace rdmascope::scripted {
namespace {

using testing::HasSubstr;

std::uint64_t samplesOf(const Series& series) {
    std::uint64_t samples = 0;
    for (const auto& point : series.points) samples += point.samples;
    return samples;
}

std::uint64_t samplesWithEarlierAttempts(const Series& series) {
    auto samples = samplesOf(series);
    for (const auto& attempt : series.earlierAttempts) samples += samplesOf(attempt);
    return samples;
}

double shareOfWire(const rdmascope::Run& run) {
    double total = 0;
    for (const auto& series : run.series)
        if (!series.points.empty()) total += series.points[0].rate().value_or(Rate{}).bytesPerSecond;
    return total / wireRate.bytesPerSecond;
}

class Running : public testing::Test {
protected:
    static constexpr auto soak = "test=tcp.lat sizes=8 time=300";
    static constexpr auto incast = "test=tcp.bw pairs=incast sizes=64K time=8";

    // From the action until the first series ends.
    Seconds timeToNotice(const std::function<void()>& action) {
        Deadline struck, noticed;
        cluster.afterVisits(5, [&] {
            struck = cluster.loop.now();
            action();
        });
        cluster.onEvent = [&](const Event& event) {
            if (std::holds_alternative<SeriesEnded>(event)) noticed = cluster.loop.now();
        };
        cluster.run(2, soak);
        return noticed - struck;
    }

    void expectWholeSoak(const rdmascope::Run& run) const {
        ASSERT_EQ(run.status, Status::Complete);
        EXPECT_NEAR(run.series.at(0).points.at(0).elapsed.count(), 300, 3);
        EXPECT_TRUE(run.series[0].earlierAttempts.empty());
        EXPECT_EQ(samplesOf(cluster.stored().series.at(0)), samplesOf(run.series[0]));
    }

    Cluster cluster;
};

TEST_F(Running, VariantsTakeTurnsRoundAfterRound) {
    std::vector<int> rounds;
    cluster.onEvent = [&](const Event& event) {
        if (const auto* visited = std::get_if<Visited>(&event)) rounds.push_back(visited->visit.round);
    };
    const auto run = cluster.run(2, "test=tcp.lat sizes=8 iters=100", {"tclass=0,8"});
    EXPECT_THAT(rounds, testing::ElementsAre(0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5));
    for (const auto& series : run.series) EXPECT_EQ(samplesOf(series), 100);
}

TEST_F(Running, ByDefaultTheHeadlineSizeGetsThirtySamplesHoweverSlowThePath) {
    cluster.latency = Seconds(2);
    cluster.rate = {1e5};
    const auto run = cluster.run(2, "test=tcp.lat,tcp.bw sizes=512K,1M");
    ASSERT_EQ(run.status, Status::Complete);
    for (const auto& series : run.series) EXPECT_GE(leadingPoint(series)->samples, 30) << series.step.test;
    EXPECT_LT(run.series[0].points.back().samples, 30);
    EXPECT_LT(samplesOf(cluster.run(2, "test=tcp.lat sizes=8 time=1").series.at(0)), 30);
}

TEST_F(Running, ThePairsOfADeadNodeArePlannedAndFailAndAreMeasuredOnResuming) {
    cluster.down = {"n3"};
    const auto run = cluster.run(4, "test=tcp.bw");
    ASSERT_EQ(run.series.size(), 12);
    EXPECT_EQ(std::ranges::count(run.series, Status::Failed, &Series::status), 6);
    cluster.down.clear();
    const auto resumed = cluster.resume();
    EXPECT_EQ(resumed.status, Status::Complete);
    EXPECT_EQ(resumed.series.size(), 12);
}

TEST_F(Running, AnIncastNeverBeatsTheWireWhenASenderDiesNorAfterResuming) {
    for (std::size_t visits = 1; visits < 20; visits += 3) {
        cluster.afterVisits(visits, [&] { cluster.later(Seconds(0.4), [&] { cluster.killWorker("n3"); }); });
        const auto broken = cluster.run(4, incast);
        EXPECT_EQ(broken.status, Status::Partial);
        EXPECT_LE(shareOfWire(broken), 1.001);
        const auto resumed = cluster.resume();
        EXPECT_EQ(resumed.status, Status::Complete);
        EXPECT_THAT(shareOfWire(resumed), testing::AllOf(testing::Ge(0.95), testing::Le(1.001)));
        for (std::size_t i = 0; i < 3; ++i)
            EXPECT_EQ(samplesOf(resumed.series[i].earlierAttempts.at(0)), samplesOf(broken.series[i]));
    }
}

TEST_F(Running, AnIncastPassWhoseSendersTookTurnsIsNotCounted) {
    for (double delay = 0; delay < 1.2; delay += 0.1) {
        cluster.afterVisits(
            3, [&] { cluster.later(Seconds(delay), [&] { cluster.stallConnections(Seconds(3)); }); });
        EXPECT_LE(shareOfWire(cluster.run(4, incast)), 1.001) << delay;
    }
}

TEST_F(Running, AnIncastThatLackedASenderIsMeasuredAgainWithIt) {
    cluster.down = {"n4"};
    const auto broken = cluster.run(4, incast);
    EXPECT_LE(shareOfWire(broken), 1.001);
    EXPECT_THAT(describe(diagnose(broken).figures.value()), HasSubstr("2 of 3 senders put"));
    cluster.down.clear();
    const auto resumed = cluster.resume();
    EXPECT_EQ(resumed.status, Status::Complete);
    EXPECT_LE(shareOfWire(resumed), 1.001);
}

TEST_F(Running, ResumedVariantsAreAllMeasuredAgain) {
    cluster.afterVisits(5, [&] { cluster.killWorker("n2"); });
    ASSERT_EQ(cluster.run(2, "test=tcp.bw sizes=64K time=6", {"tclass=0,8"}).status, Status::Partial);
    cluster.rate.bytesPerSecond /= 2;
    const auto resumed = cluster.resume();
    ASSERT_EQ(resumed.status, Status::Complete);
    for (const auto& series : resumed.series) {
        EXPECT_NEAR(series.points.at(0).rate()->bytesPerSecond / wireRate.bytesPerSecond, 0.5, 0.01);
        EXPECT_NEAR(
            series.earlierAttempts.at(0).points.at(0).rate()->bytesPerSecond / wireRate.bytesPerSecond, 1,
            0.01);
    }
}

TEST_F(Running, ADamagedLineNeverAddsTwoAttemptsTogether) {
    cluster.afterVisits(5, [&] { cluster.killWorker("n2"); });
    cluster.run(2, "test=tcp.bw sizes=64K time=6", {"tclass=0,8"});
    cluster.rate.bytesPerSecond /= 2;
    cluster.resume();
    const auto lines = split(valueOrThrow(readFile(cluster.file, largestMessage)), "\n");
    for (std::size_t damaged = 1; damaged < lines.size(); ++damaged) {
        auto changed = lines;
        changed[damaged].resize(10);
        std::ofstream(cluster.file) << join(changed, "\n") << '\n';
        EXPECT_NEAR(shareOfWire(cluster.stored()), 2 * 0.5, 0.01) << lines[damaged];
    }
}

TEST_F(Running, OnStoppingALoadOutlastsItsProbe) {
    std::vector<std::size_t> visited;
    cluster.onEvent = [&, struck = false](const Event& event) mutable {
        const auto* visit = std::get_if<Visited>(&event);
        if (visit) visited.push_back(visit->series);
        if (visit && visit->series == 1 && !std::exchange(struck, true))
            cluster.later(Seconds(0.01), [&] { cluster.stop(); });
    };
    const auto run = cluster.run(2, "test=tcp.lat sizes=8 load=on time=20");
    EXPECT_EQ(run.series.at(visited.back()).step.purpose, Purpose::Load);
    EXPECT_EQ(run.series.at(1).points.at(0).latency(Statistic::Min), loadedLatency);
}

TEST_F(Running, AResumedProbeIsMeasuredUnderItsLoadAgain) {
    cluster.onEvent = [&, struck = false](const Event& event) mutable {
        const auto* visited = std::get_if<Visited>(&event);
        if (visited && visited->series == 1 && !std::exchange(struck, true))
            cluster.later(Seconds(0.01), [&] { cluster.killWorker("n1"); });
    };
    const auto broken = cluster.run(2, "test=tcp.lat sizes=8 load=on");
    ASSERT_EQ(broken.series.at(1).status, Status::Partial);
    const auto resumed = cluster.resume();
    ASSERT_EQ(resumed.status, Status::Complete);
    EXPECT_EQ(resumed.series[1].points.at(0).latency(Statistic::Min), loadedLatency);
    EXPECT_EQ(samplesOf(resumed.series[1].earlierAttempts.at(0)), samplesOf(broken.series[1]));
    EXPECT_EQ(samplesOf(resumed.series[0]), samplesOf(broken.series[0]));
}

TEST_F(Running, ARunCutAtAnyLineResumesToCompleteAndKeepsEverySample) {
    cluster.slowNodes = {"n3"}; // so that there are retests
    for (const auto& [nodes, settings] : {std::pair{3, "test=tcp.bw sizes=64K iters=4"},
                                          {2, "test=tcp.lat sizes=8,64 iters=9 rounds=2"},
                                          {2, "test=tcp.lat sizes=8 iters=5 load=on"}}) {
        const auto whole = cluster.run(nodes, settings);
        const auto lines = split(valueOrThrow(readFile(cluster.file, largestMessage)), "\n");
        for (auto end = lines.begin() + 1; end != lines.end(); ++end) {
            SCOPED_TRACE(fmt::format("{}, cut after line {}", settings, end - lines.begin()));
            std::ofstream(cluster.file) << join({lines.begin(), end}, "\n") << '\n';
            const auto cut = cluster.stored();
            const auto resumed = cluster.resume();
            ASSERT_EQ(resumed.status, Status::Complete);
            ASSERT_EQ(resumed.series.size(), whole.series.size());
            for (std::size_t i = 0; i < whole.series.size(); ++i) {
                if (whole.series[i].step.purpose != Purpose::Load) {
                    EXPECT_EQ(samplesOf(resumed.series[i]), samplesOf(whole.series[i]));
                }
                const auto before = i < cut.series.size() ? samplesOf(cut.series[i]) : 0;
                EXPECT_GE(samplesWithEarlierAttempts(resumed.series[i]), before);
            }
        }
    }
}

TEST_F(Running, ASoakTestGoesOnWhereItStoppedAndAFailedResumeHidesNothing) {
    cluster.latency = Seconds(0.1);
    cluster.afterVisits(400, [&] { cluster.killAgent("n2"); });
    const auto broken = cluster.run(2, soak);
    EXPECT_EQ(broken.series.at(0).failure->node, "n2");
    EXPECT_EQ(cluster.logins, 2); // an agent that was killed is not started again

    cluster.down = {"n2"};
    EXPECT_EQ(cluster.resume().status, Status::Partial);
    EXPECT_EQ(samplesOf(cluster.stored().series.at(0)), samplesOf(broken.series[0]));
    EXPECT_EQ(cluster.stored().series[0].failure, broken.series[0].failure);

    cluster.down.clear();
    cluster.latency = idleLatency;
    const auto resumed = cluster.resume();
    expectWholeSoak(resumed);
    EXPECT_EQ(resumed.series[0].points[0].latency(Statistic::Max), Seconds(0.1));
}

TEST_F(Running, APairThatCannotBeResumedKeepsWhyItFirstStopped) {
    cluster.afterVisits(5, [&] { cluster.killWorker("n2"); });
    const auto broken = cluster.run(3, "test=tcp.lat sizes=8 time=300 pairs=first");
    cluster.down = {"n2"};
    EXPECT_EQ(cluster.resume().series.at(0).interruptions.at(0), broken.series.at(0).failure);
}

TEST_F(Running, AStoredStepThatRunsMoreThanItsPlanIsNotGoneOnWith) {
    cluster.afterVisits(3, [&] { cluster.stop(); });
    auto step = cluster.run(2, soak).series.at(0).step;
    valueOrThrow(step.ends[1].own.set(key::setup, "touch planted"));
    ASSERT_TRUE(Journal::reopen(cluster.file)->append(SeriesPlanned{.step = step, .replaces = SeriesId(0)}));
    ASSERT_TRUE(Journal::reopen(cluster.file)->append(Visited{SeriesId(0), {.bytes = {8}, .messages = 1}}));
    const auto resumed = cluster.resume();
    EXPECT_EQ(resumed.status, Status::Complete);
    EXPECT_FALSE(resumed.series.at(0).step.ends[1].own.has(key::setup));
}

TEST_F(Running, StoppingKeepsTheVisitInProgress) {
    cluster.afterVisits(1, [&] { cluster.later(Seconds(3), [&] { cluster.stop(); }); });
    const auto run = cluster.run(2, "test=tcp.lat sizes=8 time=8000");
    EXPECT_EQ(run.status, Status::Cancelled);
    EXPECT_EQ(run.series.at(0).status, Status::Partial);
    EXPECT_NEAR(cluster.stored().series.at(0).points.at(0).elapsed.count(), 8 + 3, 0.5);
}

TEST_F(Running, AStallOrASleepOfAMinuteCostsNothing) {
    cluster.afterVisits(5, [&] {
        cluster.stallConnections(Seconds(60));
        cluster.later(Seconds(100), [&] { cluster.sleepWorkstation(Seconds(60)); });
    });
    expectWholeSoak(cluster.run(2, soak));
    EXPECT_EQ(cluster.logins, 2);
}

TEST_F(Running, AStallWhileConnectingCostsNothing) {
    cluster.onEvent = [&](const Event& event) {
        if (std::holds_alternative<SeriesPlanned>(event)) cluster.stallConnections(Seconds(60));
    };
    expectWholeSoak(cluster.run(2, soak));
    EXPECT_EQ(cluster.logins, 2);
}

TEST_F(Running, AfterALongerGapOrADropItLogsInAgainAndEndsTheOldAgents) {
    for (const std::function<void()>& gap :
         std::vector<std::function<void()>>{[&] { cluster.dropConnections(); }, [&] { cluster.silence(""); },
                                            [&] { cluster.sleepWorkstation(Seconds(3600)); }}) {
        cluster.afterVisits(5, gap);
        cluster.endedAgents.clear();
        expectWholeSoak(cluster.run(2, soak));
        EXPECT_EQ(cluster.endedAgents.size(), 2);
    }
}

TEST_F(Running, ALostConnectionIsKeptAsAnInterruptionAndMeetsNoMarkOnTheMaximum) {
    cluster.afterVisits(5, [&] { cluster.silence("n2"); });
    cluster.run(2, "test=tcp.lat sizes=8 time=300 require=max<10ms require=median<10ms");
    const auto run = cluster.stored();
    expectWholeSoak(run);
    EXPECT_EQ(run.series[0].interruptions.at(0).node, "n2");
    EXPECT_FALSE(checkRequirements(run).at(0).met);
    EXPECT_TRUE(checkRequirements(run).at(1).met);
}

TEST_F(Running, AVariantThatWaitedForItsTurnWasNotInterrupted) {
    cluster.afterVisits(5, [&] { cluster.later(Seconds(0.1), [&] { cluster.dropConnections(); }); });
    const auto run = cluster.run(2, "test=tcp.lat sizes=8 time=60", {"tclass=0,8"});
    EXPECT_EQ(run.series.at(0).interruptions.size() + run.series.at(1).interruptions.size(), 1);
}

TEST_F(Running, AStopAndAResumeAreKeptAsAnInterruption) {
    cluster.afterVisits(5, [&] { cluster.stop(); });
    cluster.run(2, "test=tcp.lat sizes=8 time=300 require=max<10ms");
    EXPECT_THAT(cluster.resume().series.at(0).interruptions, testing::ElementsAre(runStoppedFailure()));
    EXPECT_THAT(cluster.stored().series.at(0).interruptions, testing::ElementsAre(runStoppedFailure()));
    EXPECT_TRUE(checkRequirements(cluster.stored()).at(0).met);
}

TEST_F(Running, AfterADropItAsksForTheSameNodesAndCancelsItsOldJob) {
    cluster.allocation = "7";
    cluster.nodesOfJob = {"n4", "n5"};
    cluster.afterVisits(5, [&] { cluster.dropConnections(); });
    expectWholeSoak(cluster.run(0, "test=tcp.lat sizes=8 time=300 launcher=slurm slurm-options=--nodes=2"));
    EXPECT_EQ(cluster.requests.back().nodes, cluster.nodesOfJob);
    EXPECT_EQ(cluster.requests.back().lostAllocation, "7");
}

TEST_F(Running, AFileWithAnotherPlanThanWasApprovedIsNotResumed) {
    cluster.afterVisits(5, [&] { cluster.stop(); });
    auto approved = cluster.run(2, "test=tcp.lat sizes=8 time=300 setup=true").plan;
    approved.settings.erase(key::setup);
    const auto samples = samplesOf(cluster.stored().series.at(0));
    const auto run = cluster.execute({.file = cluster.file, .resume = true, .approvedPlan = approved});
    EXPECT_THAT(run.failures.at(0).cause, HasSubstr("not the one that was approved"));
    EXPECT_EQ(samplesOf(run.series.at(0)), samples);
}

TEST_F(Running, AMarkThatNoTestCanMeetIsRefusedBeforeAnyLogin) {
    EXPECT_EQ(cluster.run(2, "test=tcp.lat require=bw>1Gb/s").failures.at(0).kind, FailureKind::Usage);
    EXPECT_EQ(cluster.logins, 0);
}

TEST_F(Running, WhenLoggingInAgainFailsTheJumpHostOrTheWorkstationIsNamedOnce) {
    for (const bool jumpHost : {true, false}) {
        cluster.afterVisits(2, [&] {
            cluster.dropConnections();
            cluster.jumpHostDown = jumpHost;
            cluster.down = {"n1", "n2", "n3"};
        });
        const auto run = cluster.run(3, "test=tcp.bw");
        ASSERT_EQ(run.failures.size(), 1);
        EXPECT_EQ(run.failures[0].node, "");
        EXPECT_THAT(run.failures[0].message(),
                    testing::AllOf(HasSubstr(jumpHost ? "jump host bastion" : "This workstation"),
                                   HasSubstr("--resume")));
        for (const auto& series : run.series) EXPECT_FALSE(series.failure);
        cluster.jumpHostDown = false;
        cluster.down.clear();
        EXPECT_EQ(cluster.resume().status, Status::Complete);
    }
}

TEST_F(Running, ANodeThatAloneFallsSilentIsNamedSoon) {
    const auto took = timeToNotice([&] {
        cluster.silence("n2");
        cluster.down = {"n2"};
    });
    EXPECT_LT(took, Seconds(12));
    EXPECT_THAT(cluster.stored().series.at(0).failure->message(),
                HasSubstr("n2: Its agent has not answered"));
}

TEST_F(Running, AFrozenLeaderIsNamedAtAboutTheTimeout) {
    EXPECT_NEAR(timeToNotice([&] { cluster.freezeWorkers("n1"); }).count(), 5, 1.5);
    EXPECT_THAT(cluster.stored().series.at(0).failure->message(),
                HasSubstr("n1: The measuring process is frozen"));
}

TEST_F(Running, OneMessageMayTakeFarLongerThanTheTimeout) {
    cluster.rate = {1000};
    EXPECT_EQ(cluster.run(2, "test=tcp.bw sizes=1M iters=1 timeout=1").status, Status::Complete);
}

TEST_F(Running, AnIdleAllocationIsReleased) {
    cluster.allocation = "7";
    cluster.run(2, "test=tcp.lat sizes=8 iters=1");
    const auto idleSince = cluster.loop.now();
    const auto idling = cluster.fleet->releaseWhenIdle();
    EXPECT_EQ(cluster.connectors, 1);
    cluster.loop.runUntil([&] { return idling.done(); });
    EXPECT_EQ(cluster.connectors, 0);
    EXPECT_NEAR((cluster.loop.now() - idleSince).count(), 300, 1);
    EXPECT_EQ(cluster.run(2, "test=tcp.lat sizes=8 iters=1").status, Status::Complete);
}

TEST_F(Running, ARunWithVariablesIsReadableByItsOwnerAlone) {
    const auto othersMayRead = [&] {
        struct stat status {};
        stat(cluster.file.c_str(), &status);
        return (status.st_mode & 077) != 0;
    };
    cluster.run(2, "test=tcp.lat sizes=8 iters=1");
    chmod(cluster.file.c_str(), 0644);
    cluster.run(2, "test=tcp.lat sizes=8 iters=1");
    EXPECT_TRUE(othersMayRead());
    cluster.run(2, "test=tcp.lat sizes=8 iters=1 n2:env=TOKEN=secret");
    EXPECT_FALSE(othersMayRead());
    chmod(cluster.file.c_str(), 0644);
    cluster.resume();
    EXPECT_FALSE(othersMayRead());
}

TEST_F(Running, AFailedWriteIsTheRunsFailure) {
    const auto file = std::exchange(cluster.file, "/dev/full");
    const auto run = cluster.run(2, "test=tcp.lat sizes=8 iters=1");
    cluster.file = file;
    EXPECT_NE(run.status, Status::Complete);
    EXPECT_THAT(run.failures.at(0).cause, HasSubstr("No space left on device"));
}

} // namespace
} // namespace rdmascope::scripted
