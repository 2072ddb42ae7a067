// What the window's pickers offer and refuse.
#include "core/planning/pickers.h"

#include "tests/unit/engine/machines.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

Inventory roceNode(const std::string& name, int vlanIndex) {
    const auto address = [&](int subnet) { return "10.1." + std::to_string(subnet) + "." + name.substr(1); };
    const Port port{.state = "Active",
                    .mtu = 1024,
                    .gids = {{.index = 0, .type = GidType::RoceV1, .address = address(0), .netdev = "eth1"},
                             {.index = 1, .address = address(0), .netdev = "eth1"},
                             {.index = vlanIndex,
                              .type = GidType::RoceV1,
                              .address = address(7),
                              .netdev = "eth1.7",
                              .vlan = 7},
                             {.index = vlanIndex + 1, .address = address(7), .netdev = "eth1.7", .vlan = 7}}};
    auto second = port;
    if (name != "n1") second.state = "Down";
    std::vector<Cpu> cpus{{.id = 0}, {.id = 1, .allowed = false}};
    if (name == "n1") cpus.push_back({.id = 2});
    return {.node = name,
            .hostname = name,
            .bootId = name,
            .cpus = cpus,
            .interfaces = {{.name = "eth1", .up = true, .addresses = {{address(0), 24}}},
                           {.name = "eth1.7", .up = true, .vlan = 7, .addresses = {{address(7), 24}}}},
            .rdma = RdmaSupport::Present,
            .devices = {{.name = "mlx5_0", .ports = {port}}, {.name = "mlx5_1", .ports = {second}}}};
}

rdmascope::Run roceOutlook() {
    return {.plan = {.nodes = {"n1", "n2"}}, .nodes = {roceNode("n1", 2), roceNode("n2", 4)}};
}

PickerChoice choiceWith(const PickerChoices& choices, const std::string& part) {
    for (const auto& choice : choices)
        if (choice.text.find(part) != std::string::npos) return choice;
    throw std::runtime_error("There is no choice " + part);
}

TEST(Choices, AGidIsNamedSoThatEachNodeFindsItsOwnIndex) {
    auto outlook = roceOutlook();
    choiceWith(gidChoices(outlook, ""), "(index 3)").apply(outlook.plan);
    EXPECT_EQ(outlook.plan.settings[key::gid], "vlan:7");
    choiceWith(gidChoices(outlook, ""), "(index 1)").apply(outlook.plan);
    EXPECT_EQ(outlook.plan.settings[key::gid], "10.1.0.0/24");
}

TEST(Choices, WhatOneNodeLacksIsRefusedByItsNameButOpenToTheOtherAlone) {
    const auto outlook = roceOutlook();
    for (const auto& [choices, part] :
         {std::pair{&gidChoices, "(index 2)"}, {&portChoices, "mlx5_1"}, {&bindingChoices, "core 2"}}) {
        EXPECT_TRUE(choiceWith(choices(outlook, ""), part).refusal.starts_with("n2: ")) << part;
        EXPECT_EQ(choiceWith(choices(outlook, "n1"), part).refusal, "") << part;
    }
}

TEST(Choices, AnyTwoChoicesInARowShowAsChosenAndMakeAPlanThatCanRun) {
    constexpr std::array pickers{testChoices, transportChoices};
    const auto eachChoice = [&](const rdmascope::Run& outlook,
                                const std::function<void(const rdmascope::Run&)>& then) {
        for (const auto picker : pickers)
            for (const auto& choice : picker(outlook, "")) {
                if (!choice.apply || !choice.refusal.empty()) continue;
                auto next = outlook;
                choice.apply(next.plan);
                const auto after = picker(next, "");
                EXPECT_EQ(std::ranges::count(after, true, &PickerChoice::chosen), 1)
                    << commandLine(next.plan);
                EXPECT_EQ(std::ranges::find(after, true, &PickerChoice::chosen)->text.substr(0, 9),
                          choice.text.substr(0, 9))
                    << commandLine(next.plan);
                EXPECT_TRUE(checkPlan(next.plan)) << commandLine(next.plan);
                then(next);
            }
    };
    eachChoice(roceOutlook(),
               [&](const rdmascope::Run& first) { eachChoice(first, [](const rdmascope::Run&) {}); });
}

TEST(Choices, AnIsolatedCpuIsOfferedSinceTheResolverTakesIt) {
    EXPECT_EQ(choiceWith(bindingChoices(roceOutlook(), ""), "core 1").refusal, "");
}

TEST(Choices, AChoiceIsRefusedExactlyWhereItsRunWouldBe) {
    auto nodes = rocePair();
    nodes[1].devices[0].ports[0].state = "Down";
    for (auto& cpu : nodes[0].cpus) cpu.allowed = cpu.numa == 1;
    const auto outlook = preview(planFor(nodes, ""), nodes);
    int refused = 0;
    for (const auto picker : {testChoices, transportChoices, portChoices, gidChoices, bindingChoices})
        for (const auto& choice : picker(outlook, "")) {
            if (!choice.apply) continue;
            auto plan = outlook.plan;
            choice.apply(plan);
            const auto run = preview(plan, nodes);
            const bool fails = std::ranges::any_of(
                run.series, [](const Series& series) { return series.failure.has_value(); });
            EXPECT_EQ(!choice.refusal.empty(), fails || !run.failures.empty()) << commandLine(plan);
            refused += fails ? 1 : 0;
        }
    EXPECT_GT(refused, 3);
    EXPECT_THAT(choiceWith(bindingChoices(outlook, ""), "Far").refusal, testing::HasSubstr("none is far"));
}

TEST(Choices, WithEveryPortOfANodeDownVerbsAreRefusedAndTcpIsNot) {
    auto nodes = rocePair();
    for (auto& device : nodes[1].devices) device.ports[0].state = "Down";
    const auto choices = transportChoices(preview(planFor(nodes, ""), nodes), "");
    EXPECT_THAT(choiceWith(choices, "Verbs RC").refusal, testing::StartsWith("n2: Port rocep1:1 is down"));
    EXPECT_EQ(choiceWith(choices, "TCP").refusal, "");
}

TEST(Choices, AFaultOfAnotherSettingIsNotHeldAgainstThem) {
    const auto nodes = rocePair();
    const auto outlook = preview(planFor(nodes, "cpu=99"), nodes);
    EXPECT_EQ(choiceWith(transportChoices(outlook, ""), "Verbs UD").refusal, "");
    EXPECT_EQ(choiceWith(bindingChoices(outlook, ""), "core 3").refusal, "");
}

} // namespace

} // namespace rdmascope
