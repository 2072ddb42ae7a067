#include "core/compare/bisect.h"

#include "tests/unit/compare/simulation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Plan mpiPlan(std::vector<std::string> assignments, std::vector<std::string> nodes = {"n01", "n02"}) {
    assignments.emplace_back("test=mpi.lat");
    return planWith(assignments, std::move(nodes));
}

BisectOutcome bisect(const rdmascope::Run& a, const rdmascope::Run& b, const Truth& today,
                     const Noise& noise = quiet, unsigned seed = 3) {
    const auto bisection = valueOrThrow(Bisection::of(compare(sidesOf({&a, &b}))));
    BisectOutcome outcome{.next = bisection.plan()};
    while (outcome.next) outcome = bisection.read(simulate(*outcome.next, today, noise, seed), outcome);
    return outcome;
}

BisectOutcome bisectPlans(const Plan& a, const Plan& b, const Truth& truth, const Noise& noise = quiet,
                          unsigned seed = 3) {
    return bisect(simulate(a, truth), simulate(b, truth, quiet, 2), truth, noise, seed);
}

bool sets(const Variant& variant, const std::string& name, const std::string& value) {
    return contains(variant.settingsOf(variant.nodes.back()).text(findSetting(name)->name), value);
}

TEST(Bisect, NamesTheOneHarmfulEntryAmongSeveralThoughTheMachineFlips) {
    const Truth truth = [](const Variant& variant, Bytes) {
        return sets(variant, "env", "SLOW=1") ? 3000 : 1000;
    };
    int right = 0;
    for (unsigned seed = 0; seed < 40; ++seed)
        right +=
            bisectPlans(mpiPlan({}), mpiPlan({"env=SLOW=1", "env=OTHER=1", "tclass=4"}), truth, Noise(), seed)
                .causes == std::vector<std::string>{"env SLOW"};
    EXPECT_GE(right, 38);
}

TEST(Bisect, NamesEachOfTwoCauses) {
    const Truth truth = [](const Variant& variant, Bytes) {
        return 1000 * (sets(variant, "sl", "3") ? 1.3 : 1) * (sets(variant, "cpu", "far") ? 1.4 : 1);
    };
    EXPECT_THAT(bisectPlans(mpiPlan({}), mpiPlan({"sl=3", "cpu=far", "tclass=4"}), truth).causes,
                ElementsAre("cpu", "sl"));
}

TEST(Bisect, TriesOnlyTheSettingsThatBearOnTheChangedTest) {
    const Truth truth = [](const Variant& variant, Bytes) {
        return sets(variant, "tclass", "4") ? 2000 : 1000;
    };
    const auto a = simulate(planWith({}), truth);
    const auto b = simulate(planWith({"tclass=4", "qps=4", "mca=tuned=1"}), truth, quiet, 2);
    const auto plan = valueOrThrow(Bisection::of(compare(sidesOf({&a, &b})))).plan();
    for (const auto& variant : variantsOf(plan))
        EXPECT_FALSE(variant.settings.has(key::qps) || variant.settings.has(key::mca));
    EXPECT_THAT(bisect(a, b, truth).causes, ElementsAre("tclass"));
}

TEST(Bisect, FindsSettingsThatHarmOnlyTogether) {
    const Truth truth = [](const Variant& variant, Bytes) {
        return sets(variant, "sl", "3") && sets(variant, "tclass", "4") ? 2000 : 1000;
    };
    const auto outcome = bisectPlans(mpiPlan({}), mpiPlan({"sl=3", "cpu=far", "tclass=4"}), truth);
    EXPECT_THAT(outcome.causes, ElementsAre("sl", "tclass"));
    EXPECT_THAT(outcome.summary, HasSubstr("together"));
}

TEST(Bisect, FindsASettingThatWasTakenAwayOneOnANodeAndAChangeOfNodes) {
    const Truth needsTuning = [](const Variant& variant, Bytes) {
        return sets(variant, "mca", "tuned=1") ? 1000 : 2000;
    };
    EXPECT_THAT(bisectPlans(mpiPlan({"mca=tuned=1"}), mpiPlan({"sl=1"}), needsTuning).causes,
                ElementsAre("mca tuned"));

    auto far = mpiPlan({"sl=1"});
    valueOrThrow(far.setOnNode("n02:cpu=far"));
    EXPECT_THAT(
        bisectPlans(mpiPlan({}), far,
                    [](const Variant& variant, Bytes) { return sets(variant, "cpu", "far") ? 2000 : 1000; })
            .causes,
        ElementsAre("cpu"));

    const Truth slowNode = [](const Variant& variant, Bytes) {
        return variant.nodes.back() == "n03" ? 2000 : 1000;
    };
    EXPECT_THAT(bisectPlans(mpiPlan({}), mpiPlan({"sl=1"}, {"n01", "n03"}), slowNode).causes,
                ElementsAre("nodes"));
}

TEST(Bisect, ExplainsAGainAndAHangToo) {
    const auto changed = mpiPlan({"sl=3", "tclass=4"});
    EXPECT_THAT(
        bisectPlans(mpiPlan({}), changed,
                    [](const Variant& variant, Bytes) { return sets(variant, "sl", "3") ? 500 : 1000; })
            .causes,
        ElementsAre("sl"));
    const Truth hangs = [](const Variant& variant, Bytes size) {
        return sets(variant, "tclass", "4") && size.count > 1000 ? std::nullopt : std::optional(1000.0);
    };
    EXPECT_THAT(bisectPlans(mpiPlan({}), changed, hangs).causes, ElementsAre("tclass"));
}

TEST(Bisect, SaysWhenTheChangeIsGoneAndWhenNoSettingMakesIt) {
    auto a = simulate(mpiPlan({}), always(1000));
    auto b = simulate(mpiPlan({"sl=3", "tclass=4"}), always(1500));
    a.nodes = {{.node = "n01", .kernel = "6.1"}};
    b.nodes = {{.node = "n01", .kernel = "6.12"}};
    EXPECT_EQ(bisect(a, b, always(1000)).result, BisectResult::NotReproduced);
    const auto outcome = bisect(a, b, always(1500));
    EXPECT_EQ(outcome.result, BisectResult::Elsewhere);
    EXPECT_TRUE(outcome.causes.empty());
    EXPECT_THAT(outcome.summary, HasSubstr("kernel"));
}

TEST(Bisect, AfterAnUpgradeItExcludesTheComponentThatNobodyAskedFor) {
    auto before = simulate(mpiPlan({}), always(1160));
    auto after = simulate(mpiPlan({}), always(1480));
    before.series[0].facts = {{.granted = Granted::fromNames({{"pml", "ob1"}})}, {}};
    after.series[0].facts = {{.granted = Granted::fromNames({{"pml", "cm"}, {"mtl", "ofi"}})}, {}};
    after.nodes = {{.node = "n01", .mpi = MpiInstallation{.siteParameters = {{"mtl", "^psm"}}}}};
    const auto outcome = bisect(before, after, [](const Variant& variant, Bytes) {
        return sets(variant, "mca", "mtl=^psm,ofi") ? 1160 : 1480;
    });
    EXPECT_THAT(outcome.causes, ElementsAre("mca mtl"));
}

TEST(Bisect, AnExcludedComponentIsACauseThoughTheStoredChangeWasOverstated) {
    auto before = simulate(mpiPlan({}), always(1000));
    auto after = simulate(mpiPlan({}), always(1650));
    before.series[0].facts = {{.granted = Granted::fromNames({{"pml", "ob1"}})}, {}};
    after.series[0].facts = {{.granted = Granted::fromNames({{"pml", "cm"}})}, {}};
    const auto outcome = bisect(before, after, [](const Variant& variant, Bytes) {
        return sets(variant, "mca", "pml=^cm") ? 1000 : 1200;
    });
    EXPECT_THAT(outcome.causes, ElementsAre("mca pml"));
}

TEST(Bisect, FindsACauseThatTodayShowsAtOnlyOneOfTheSizes) {
    const auto outcome =
        bisect(simulate(mpiPlan({}), always(1000)), simulate(mpiPlan({"sl=3"}), always(2000)),
               [](const Variant& variant, Bytes size) {
                   return sets(variant, "sl", "3") && size.count == 256 ? 2000 : 1000;
               });
    EXPECT_THAT(outcome.causes, ElementsAre("sl"));
}

TEST(Bisect, TriesEachOfASitesMcaParameters) {
    auto before = simulate(mpiPlan({}), always(1000));
    auto after = simulate(mpiPlan({}), always(3000));
    for (const auto* node : {"n01", "n02"}) {
        before.nodes.push_back({.node = node, .mpi = MpiInstallation{}});
        after.nodes.push_back({.node = node,
                               .mpi = MpiInstallation{.siteParameters = {{"btl_tcp_eager_limit", "1024"},
                                                                         {"btl_tcp_links", "2"}}}});
    }
    const auto outcome = bisect(before, after, [](const Variant& variant, Bytes) {
        return sets(variant, "mca", "btl_tcp_eager_limit=1024") ? 3000 : 1000;
    });
    EXPECT_THAT(outcome.causes, ElementsAre("mca btl_tcp_eager_limit"));
}

TEST(Bisect, AChangeUnderLoadIsTriedUnderLoad) {
    const auto loaded = [](const std::string& window, double nanoseconds) {
        const auto plan = mpiPlan({"load=on", window});
        auto run = simulate(plan, always(1000));
        run.series.push_back(simulate(plan, always(nanoseconds)).series[0]);
        run.series[1].step.purpose = Purpose::UnderLoad;
        return run;
    };
    const auto a = loaded("window=1", 2000), b = loaded("window=64", 9000);
    const auto bisection = valueOrThrow(Bisection::of(compare(sidesOf({&a, &b}))));
    EXPECT_THAT(bisection.focus(), HasSubstr("under load"));
    EXPECT_TRUE(bisection.plan().settings[key::load]);
    EXPECT_TRUE(sets(variantsOf(bisection.plan()).back(), "window", "64"));
}

TEST(Bisect, AChangeThatNoiseHidesIsNotCalledGone) {
    const auto a = simulate(mpiPlan({}), always(1000), {.flip = 1, .pass = 0.5});
    const auto b = simulate(mpiPlan({}), always(1500));
    EXPECT_NE(bisect(a, b, always(1500), {.flip = 1, .connection = 0.3}).result, BisectResult::NotReproduced);
}

TEST(Bisect, TheMpiInstallationCountsThoughNoPlanNamesIt) {
    auto before = simulate(mpiPlan({}), always(1160));
    auto after = simulate(mpiPlan({"cpu=none"}), always(1480));
    before.nodes = {{.node = "n01", .mpi = MpiInstallation{.mpirun = "/opt/old/bin/mpirun"}}};
    after.nodes = {{.node = "n01", .mpi = MpiInstallation{.mpirun = "/opt/new/bin/mpirun"}}};
    const auto outcome = bisect(before, after, [](const Variant& variant, Bytes) {
        return sets(variant, "mpi-prefix", "/opt/old") ? 1160 : 1480;
    });
    EXPECT_THAT(outcome.causes, ElementsAre("mpi-prefix"));
}

} // namespace
} // namespace rdmascope::test
