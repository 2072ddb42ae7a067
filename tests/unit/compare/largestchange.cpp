// What a comparison leads with.
#include "core/compare/comparison.h"
#include "tests/unit/compare/simulation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

TEST(LargestChange, OfManyVariantsLeadsWhereverItStands) {
    auto plan = planWith({"rounds=12"});
    valueOrThrow(plan.addVaried("tclass=0,4,8,12,16,20,24"));
    const auto run = simulate(plan, [](const Variant& variant, Bytes size) {
        return variant.settings.text(key::tclass) == "20" && size.count == 256 ? 9000 : 1000;
    });
    const auto comparison = compare(sidesOf({&run}));
    EXPECT_EQ(comparison.headline(), "tclass=20 is 9.0 times slower than tclass=0 in tcp.lat at 256 B.");
    EXPECT_THAT(comparison.summary.front(), testing::HasSubstr("tclass=20"));
}

TEST(LargestChange, BetweenRunsALossComesBeforeALargerGainAndNamesItsLikelyCause) {
    const auto a = simulate(planWith({}), always(1000));
    const auto b = simulate(planWith({"cpu=far", "time=3"}), [](const Variant&, Bytes size) {
        return size.count == 8 ? 100 : size.count == 256 ? 1000 : 2000;
    });
    EXPECT_EQ(compare(sidesOf({&a, &b})).headline(),
              "B is 2.0 times slower than A in tcp.lat at 4 KiB. Likely cause: cpu (near → far). "
              "But B is 10 times faster than A in tcp.lat at 8 B.");
}

TEST(LargestChange, ALostNodeDoesNotHideALossThatWasMeasured) {
    const auto plan = planWith({"test=tcp.lat,mpi.lat"});
    const auto a = simulate(plan, always(1000));
    auto b = simulate(plan, always(4000));
    b.status = Status::Partial;
    b.series[0] = {.step = b.series[0].step,
                   .status = Status::Failed,
                   .failure = Failure{FailureKind::NodeLost, "n02", "It fell silent."}};
    EXPECT_THAT(compare(sidesOf({&a, &b})).headline(),
                testing::AllOf(testing::StartsWith("B is partial"),
                               testing::HasSubstr("4.0 times slower than A in mpi.lat")));
}

TEST(LargestChange, IsNotBlamedOnLogging) {
    const auto a = simulate(planWith({"test=mpi.lat"}), always(1000));
    const auto b = simulate(
        planWith({"test=mpi.lat", "mca=btl_base_verbose=1", "mca=btl_tcp_eager_limit=1024"}), always(3000));
    EXPECT_EQ(compare(sidesOf({&a, &b})).likelyCause,
              "Likely cause: mca btl_tcp_eager_limit (default → 1024).");
}

TEST(Tolerance, OfAHundredPercentStillCountsAManifoldFall) {
    const auto a = simulate(planWith({}), always(40000)), b = simulate(planWith({}), always(1000));
    EXPECT_TRUE(compare(sidesOf({&a, &b}), 1).any(Verdict::Better));
}

TEST(Tolerance, IsTheLeastChangeThatCounts) {
    const auto a = simulate(planWith({"rounds=30"}), always(1000));
    const auto b = simulate(planWith({"rounds=30"}), always(1080), quiet, 2);
    EXPECT_TRUE(compare(sidesOf({&a, &b})).worse());
    EXPECT_TRUE(compare(sidesOf({&a, &b}), valueOrThrow(parseTolerance("5%"))).worse());
    EXPECT_FALSE(compare(sidesOf({&a, &b}), valueOrThrow(parseTolerance("10 %"))).worse());
    for (const auto* nonsense : {"ten", "-5%", "0.1"}) EXPECT_FALSE(parseTolerance(nonsense)) << nonsense;
}

} // namespace
} // namespace rdmascope::test
