// Setting up a plan, approving one from elsewhere, and answering a login's questions.
#include "app/gui/plan/choices.h"
#include "core/planning/resolve.h"
#include "core/store/files.h"
#include "tests/gui/desk/desk.h"
#include "tests/gui/desk/maderuns.h"

#include <QAbstractButton>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

#include <future>

namespace rdmascope::test {
namespace {

Inventory roceNode(const std::string& name, int vlanIndex) {
    const auto address = [&](int subnet) { return "10.1." + std::to_string(subnet) + "." + name.substr(1); };
    const Port port{.state = "Active",
                    .gids = {{.index = 0, .type = GidType::RoceV1, .address = address(0), .netdev = "eth1"},
                             {.index = 1, .address = address(0), .netdev = "eth1"},
                             {.index = vlanIndex,
                              .type = GidType::RoceV1,
                              .address = address(7),
                              .netdev = "eth1.7",
                              .vlan = 7},
                             {.index = vlanIndex + 1, .address = address(7), .netdev = "eth1.7", .vlan = 7}}};
    return {.node = name,
            .cpus = {{.id = 0}, {.id = 1, .allowed = name == "n1"}},
            .interfaces = {{.name = "eth1", .up = true, .addresses = {{address(0), 24}}},
                           {.name = "eth1.7", .up = true, .vlan = 7, .addresses = {{address(7), 24}}}},
            .rdma = RdmaSupport::Present,
            .devices = {{.name = "mlx5_0", .ports = {port}},
                        {.name = "mlx5_1", .ports = {{.state = name == "n1" ? "Active" : "Down"}}}}};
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
         {std::pair{&gidChoices, "(index 2)"}, {&portChoices, "mlx5_1"}, {&bindingChoices, "core 1"}}) {
        EXPECT_TRUE(choiceWith(choices(outlook, ""), part).refusal.starts_with("n2 ")) << part;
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

TEST(Planning, TheFormHasEverySettingAndABadValueKeepsTheRunFromStarting) {
    Desk desk;
    desk.set("sl", "16");
    for (const auto& spec : settingTable())
        EXPECT_TRUE(findNamed<QWidget>(desk.window, QString::fromStdString(std::string(spec.name))))
            << spec.name;
    desk.click("Run");
    EXPECT_FALSE(desk.bench.live.running());
    EXPECT_TRUE(desk.message().contains("from 0 to 15"));

    desk.set("sl", "3");
    desk.click("Copy as command"); // takes in every field
    const Scratch scratch;
    desk.window.fileCommands().savePlan(QString::fromStdString(scratch.file("plan.json")));
    EXPECT_EQ(commandLine(valueOrThrow(readPlan(scratch.file("plan.json")))), "rdmascope run local --sl 3");
}

TEST(Planning, APlanFromAFileRunsNothingUntilItIsApprovedEvenAfterARestart) {
    const Scratch scratch;
    const auto mark = scratch.file("mark");
    const auto plan = scratch.write(
        "plan.json",
        R"({"settings": {"test": "tcp.lat", "sizes": "8", "iters": "10", "setup": "touch )" + mark + "\"}}");
    {
        Desk desk;
        desk.window.fileCommands().open({QString::fromStdString(plan)});
        ASSERT_TRUE(soon([&] { return desk.message().contains("Approve"); }));
        desk.set("iters", "20");
        desk.window.close();
    }
    Desk desk;
    desk.bench.nodes.connectIfHarmless();
    desk.click("Run");
    EXPECT_TRUE(named<QPlainTextEdit>(desk.window, desk.message()).toPlainText().contains("touch"));
    EXPECT_FALSE(desk.bench.nodes.probing() || desk.bench.live.running());
    EXPECT_FALSE(std::filesystem::exists(mark));

    desk.click("Approve and run");
    EXPECT_EQ(desk.awaitEnd().status, Status::Complete);
    EXPECT_TRUE(std::filesystem::exists(mark));
}

TEST(Planning, RunningAnOpenedRunAgainNeedsApprovalToo) {
    const Scratch scratch;
    MadeRun made;
    valueOrThrow(made.settings.set("env", "LD_PRELOAD=elsewhere.so"));
    Desk desk;
    desk.open({writeSweep(scratch.file("theirs.rdmarun"), made)});
    desk.click("Run again");
    EXPECT_TRUE(named<QPlainTextEdit>(desk.window, desk.message()).toPlainText().contains("LD_PRELOAD"));
    EXPECT_FALSE(desk.bench.live.running());
}

template <class Answer>
Answer awaited(std::future<Answer>& answer) {
    EXPECT_TRUE(soon([&] { return answer.wait_for(Seconds(0)) == std::future_status::ready; }));
    return answer.get();
}

TEST(Prompting, ASecretIsHiddenAHostKeyNeedsAClickAndAStoppedQuestionIsWithdrawn) {
    QWidget window;
    window.show();
    DialogPrompter prompter(&window);
    std::stop_source stop;
    auto secret = std::async([&] { return prompter.askSecret({"n1", "Password:"}, stop.get_token()); });
    auto& field = named<QLineEdit>(window, "Password:");
    EXPECT_EQ(field.echoMode(), QLineEdit::Password);
    QTest::keyClicks(&field, "sesame");
    QTest::keyClick(&field, Qt::Key_Return);
    EXPECT_EQ(awaited(secret), "sesame");

    const auto askForKey = [&] {
        return prompter.acceptHostKey({"n1", "ED25519", "SHA256:abc"}, stop.get_token());
    };
    auto refused = std::async(askForKey);
    auto& fingerprint = named<QLabel>(window, "Fingerprint");
    EXPECT_EQ(fingerprint.text(), "SHA256:abc");
    QTest::keyClick(fingerprint.window(), Qt::Key_Return);
    EXPECT_FALSE(awaited(refused));

    auto accepted = std::async(askForKey);
    QTest::mouseClick(&named<QAbstractButton>(window, "Accept the key"), Qt::LeftButton);
    EXPECT_TRUE(awaited(accepted));

    auto stopped = std::async(askForKey);
    named<QLabel>(window, "Fingerprint");
    stop.request_stop();
    EXPECT_FALSE(awaited(stopped));
    EXPECT_TRUE(soon([&] { return !findNamed<QLabel>(window, "Fingerprint"); }));
}

} // namespace
} // namespace rdmascope::test
