// How figures and counters are judged on InfiniBand and on other vendors' adapters.
#include "core/analysis/path.h"
#include "core/analysis/requirements.h"
#include "core/analysis/shortfall.h"
#include "tests/unit/analysis/facts.h"

#include <gmock/gmock.h>

namespace rdmascope::facts {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

rdmascope::Run streamAt(double gigabits) {
    auto run = pair("verbs.write.bw");
    run.series[0].points[1] = bandwidthPoint(1U << 20U, gigabits);
    return run;
}

CounterValues& portCountersOf(rdmascope::Run& run) {
    return run.series[0].facts[1].counters.ports[{"mlx5_0", 1}];
}

void makeInfiniband(rdmascope::Run& run) {
    for (auto& node : run.nodes) {
        auto& port = node.devices[0].ports[0];
        port.linkLayer = LinkLayer::InfiniBand;
        port.counters = {"port_xmit_data", "port_xmit_wait", "packet_seq_err", "symbol_error"};
    }
}

void followUp(rdmascope::Run& run, double gigabits) {
    auto more = streamAt(gigabits).series[0];
    more.step.purpose = Purpose::MoreQps;
    set(more.step.settings, "qps", "8");
    run.series.push_back(more);
}

bool isUnchecked(const rdmascope::Run& run, RuleId id) {
    return std::ranges::count(diagnose(run).unchecked, id, &CheckNote::id) == 1;
}

TEST(Congestion, WaitingForCreditsCountsOnlyBesideALowRate) {
    for (const double gigabits : {97, 40}) {
        auto run = streamAt(gigabits);
        makeInfiniband(run);
        EXPECT_FALSE(isUnchecked(run, RuleId::Congestion));
        portCountersOf(run)["port_xmit_wait"] = 5000;
        EXPECT_EQ(findingsOf(run, "congestion").size(), gigabits == 40 ? 1 : 0);
    }
}

TEST(Congestion, WaitingForCreditsDoesNotCountWhereMoreQueuePairsFillTheLink) {
    auto run = streamAt(71);
    makeInfiniband(run);
    portCountersOf(run)["port_xmit_wait"] = 5000;
    followUp(run, 98);
    EXPECT_THAT(findingsOf(run, "congestion"), IsEmpty());
}

TEST(Congestion, PausesAtAHealthyRateAreOnlyInformation) {
    for (const double gigabits : {97, 40}) {
        auto run = streamAt(gigabits);
        run.series[0].facts[1].counters.interfaces["eth1"]["rx_prio3_pause"] = 1;
        EXPECT_EQ(findingsOf(run, "congestion").at(0).severity,
                  gigabits == 40 ? Severity::Warning : Severity::Info);
    }
}

TEST(Congestion, IsNotCheckedWherePausesCannotBeRead) {
    auto run = pair();
    run.nodes[1].interfaces[1].countsPauses = false;
    EXPECT_TRUE(isUnchecked(run, RuleId::Congestion));
}

TEST(Vendors, BroadcomsIntelsAndChelsiosCountersAreKnown) {
    const NamedTexts findings{{"rx_pfc_frames", "congestion"},      {"tx_cnp_pkts", "congestion"},
                              {"rx_ecn_marked_pkts", "congestion"}, {"cnpHandled", "congestion"},
                              {"RxECNMrkd", "congestion"},          {"rx_priority_3_xoff.nic", "congestion"},
                              {"tcpRetransSegs", "packet-loss"},    {"ip4RetransSegs", "packet-loss"}};
    for (const auto& [counter, id] : findings) {
        auto run = pair();
        portCountersOf(run)[counter] = 7;
        EXPECT_THAT(findingsOf(run, id), testing::SizeIs(1)) << counter;
    }
}

TEST(Vendors, IntelsOctetsConfirmThePath) {
    auto run = pair();
    for (auto& seen : run.series[0].facts)
        seen.counters.ports[{"mlx5_0", 1}] = {{"ip4OutOctets", wireBytes(run.series[0])}};
    EXPECT_TRUE(observedPath(run, run.series[0]).confirmed);
}

TEST(Vendors, OmniPathsVerbsAreNotHeldToInfinibandsLatency) {
    auto run = pair();
    makeInfiniband(run);
    EXPECT_TRUE(diagnose(run).figures->latency->published);
    for (auto& node : run.nodes) node.devices[0].driver = "hfi1";
    EXPECT_FALSE(diagnose(run).figures->latency->published);
}

TEST(Ceiling, APcieLinkThatWasExceededIsNoLimit) {
    auto run = streamAt(50);
    run.nodes[1].devices[0].attachment.pci = {{"a", 2.5, 2.5, 1, 1}, {"b", 2.5, 2.5, 1, 1}};
    EXPECT_DOUBLE_EQ(ceilingOf(run, run.series[0]).value().rate.gigabits(), 100);
    set(run.plan.settings, "require", "bw>90%");
    EXPECT_FALSE(checkRequirements(run).at(0).met);
    run.series.push_back(pair("verbs.send.lat").series[0]);
    EXPECT_THAT(findingsOf(run, "pcie-limit"), IsEmpty());
}

TEST(MoreQps, FollowAStreamThatIsBelowItsLinkOrAMark) {
    EXPECT_THAT(seriesThatNeedMoreQps(streamAt(71)), testing::SizeIs(1));
    auto run = streamAt(93);
    EXPECT_THAT(seriesThatNeedMoreQps(run), IsEmpty());
    set(run.plan.settings, "require", "bw>95%");
    EXPECT_THAT(seriesThatNeedMoreQps(run), testing::SizeIs(1));
    set(run.series[0].step.settings, "qps", "1");
    EXPECT_THAT(seriesThatNeedMoreQps(run), IsEmpty());
}

TEST(MoreQps, ThatFillTheLinkAcquitItAndBothFiguresAreGiven) {
    auto run = streamAt(71);
    set(run.plan.settings, "require", "bw>90%");
    followUp(run, 98);
    EXPECT_EQ(findingsOf(run, "below-ceiling").at(0).severity, Severity::Info);
    const auto checks = checkRequirements(run);
    ASSERT_EQ(checks.size(), 1);
    EXPECT_TRUE(checks[0].met);
    EXPECT_THAT(checks[0].measured, testing::AllOf(HasSubstr("71"), HasSubstr("98")));
    EXPECT_THAT(summaryText(run), testing::AllOf(HasSubstr("71.0 Gb/s"), HasSubstr("98.0 Gb/s")));
}

TEST(MoreQps, ThatDoNotHelpAreNotAdvised) {
    auto run = streamAt(71);
    set(run.plan.settings, "require", "bw>90%");
    followUp(run, 72);
    const auto finding = findingsOf(run, "below-ceiling").at(0);
    EXPECT_EQ(finding.severity, Severity::Warning);
    EXPECT_THAT(finding.evidence, HasSubstr("With 8 queue pairs it is 72.0 Gb/s"));
    EXPECT_THAT(finding.remedy, testing::Not(HasSubstr("--qps")));
    EXPECT_FALSE(checkRequirements(run).at(0).met);
}

TEST(Lossless, WhatCannotBeReadIsNotChecked) {
    auto run = pair();
    run.nodes[1].interfaces[1].qos.reset();
    EXPECT_TRUE(isUnchecked(run, RuleId::NoPfc));
    EXPECT_TRUE(isUnchecked(run, RuleId::QosMismatch));
}

TEST(Lossless, EndsMustAgreeOnTheWholeMapOnlyWhereTheTrafficsDscpIsNotKnown) {
    auto run = pair();
    run.nodes[1].interfaces[1].qos->dscpPriorities[40] = 7;
    EXPECT_THAT(findingsOf(run, "qos-mismatch"), IsEmpty());
    set(run.series[0].step.settings, "connect", "cm");
    EXPECT_THAT(findingsOf(run, "qos-mismatch").at(0).evidence, HasSubstr("40→7"));
}

TEST(Lossless, TheDscpMapIsShownInRanges) {
    EXPECT_EQ(describeDscpMap({.dscpPriorities = {{0, 0}, {24, 3}, {25, 3}, {26, 3}, {48, 6}}}),
              "DSCP→priority 24–26→3, 48→6, others→0");
}

TEST(Lossless, TheRemedyNamesTheClassThatHasPfc) {
    auto run = pair();
    for (auto& node : run.nodes) node.interfaces[1].qos->pfcPriorities = {3};
    EXPECT_EQ(findingsOf(run, "no-pfc").at(0).remedy, "For the lossless class, use --tclass 106.");
    set(run.series[0].step.settings, "tclass", "106");
    EXPECT_THAT(findingsOf(run, "no-pfc"), IsEmpty());
}

} // namespace
} // namespace rdmascope::facts
