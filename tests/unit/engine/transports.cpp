// The table of transports, and what they tell their agents.
#include "tests/unit/engine/machines.h"

#include "core/wire/message.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

Workload workloadFor(const std::string& settings) {
    return workloadOf(stepFor(rocePair(), settings));
}

VerbsParameters verbsParametersFor(const std::string& settings) {
    return std::get<VerbsParameters>(workloadFor(settings).parameters);
}

TEST(Transports, EveryTestsWorkloadReachesTheAgentWhole) {
    for (const auto& test : testCatalogue()) {
        const auto line = encodeMessage(1, Measure{workloadFor(fmt::format("test={}", test.name))});
        const auto received = std::get<Measure>(decodeMessage(line).value().message);
        EXPECT_EQ(encodeMessage(1, received), line);
        const auto tag =
            std::visit([](const auto& parameters) { return parameters.tag; }, received.workload.parameters);
        EXPECT_EQ(tag, nameOf(test.transport));
    }
}

TEST(Transports, EachOffersOnlyValuesThatItsSettingTakes) {
    for (const auto id : everyValueOf<TransportId>()) {
        const auto modes = transportOf(id).modes();
        EXPECT_FALSE(modes.empty()) << nameOf(id);
        for (const auto& mode : modes)
            EXPECT_TRUE(!mode.setting || Settings().set(*mode.setting, mode.value)) << mode.title;
    }
}

TEST(Transports, TheControllerFillsInTheDefaults) {
    EXPECT_EQ(workloadFor("test=verbs.write.bw").window.messages, 128);
    EXPECT_EQ(workloadFor("test=mpi.bw").window.messages, 64);
    EXPECT_EQ(workloadFor("test=tcp.lat").timeout, Seconds(5));

    const auto send = verbsParametersFor("test=verbs.send.lat");
    EXPECT_EQ(send.connect, ConnectMode::Manual);
    EXPECT_EQ(send.mtu, 4096);
    EXPECT_EQ(send.trafficClass, 0);
    EXPECT_EQ(send.inlineSizes.front(), 236);
    EXPECT_EQ(verbsParametersFor("test=verbs.write.lat").inlineSizes.front(), 220);
    EXPECT_THAT(verbsParametersFor("test=verbs.read.lat inline=64").inlineSizes, testing::ElementsAre(0));
}

TEST(Transports, BothEndsNumberTheirWritesIfOneOfThemSleeps) {
    auto step = stepFor(rocePair(), "test=verbs.write.lat");
    EXPECT_FALSE(std::get<VerbsParameters>(workloadOf(step).parameters).sendsImmediate);
    step.ends[1].own.choose(key::wait, WaitMode::Events);
    EXPECT_TRUE(std::get<VerbsParameters>(workloadOf(step).parameters).sendsImmediate);
}

TEST(Transports, EachEndGetsItsOwnPlacement) {
    const auto workload = workloadFor("test=tcp.bw n2:memory-node=1 n2:huge-pages=on");
    EXPECT_FALSE(workload.ends[0].buffers.numaNode || workload.ends[0].buffers.hugePages);
    EXPECT_EQ(workload.ends[1].buffers.numaNode, 1);
    EXPECT_TRUE(workload.ends[1].buffers.hugePages);
}

} // namespace

} // namespace rdmascope
