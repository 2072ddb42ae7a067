// Setting up a plan, approving one from elsewhere, and answering a login's questions.

#include "app/gui/theme/advice.h"
#include "app/gui/theme/plaintext.h"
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

TEST(Planning, TheFormHasEverySettingAndABadValueKeepsTheRunFromStarting) {
    Desk desk;
    for (const auto& spec : settingTable()) {
        desk.type("Search settings", qt(spec.name), false);
        EXPECT_TRUE(findNamed<QWidget>(desk.window, qt(spec.label))) << spec.name;
    }
    desk.set("sl", "16");
    desk.click("Run");
    EXPECT_FALSE(desk.bench.live.running());
    EXPECT_TRUE(desk.message().contains("from 0 to 15"));

    desk.set("sl", "3");
    desk.click("Copy as command"); // takes in every field
    const Scratch scratch;
    desk.window.fileCommands().savePlan(QString::fromStdString(scratch.file("plan.json")));
    EXPECT_EQ(commandLine(valueOrThrow(readPlan(scratch.file("plan.json")))), "rdmascope run local --sl 3");
}

TEST(Planning, AdvancedHasOnlyTheTransportsRowsAndTypingMovesNone) {
    Desk desk;
    desk.pick("Transport", "TCP");
    desk.click("Advanced");
    EXPECT_TRUE(soon([&] { return !findNamed<QLineEdit>(desk.window, "Service level"); }));
    const auto& below = named<QLineEdit>(desk.window, "Rounds");
    const auto place = [&] {
        QCoreApplication::processEvents();
        return below.mapTo(&desk.window, QPoint());
    };
    const auto before = place();
    desk.type("Sizes", "eight");
    EXPECT_TRUE(desk.label("Problem with a setting").contains("eight"));
    EXPECT_EQ(place(), before);
    desk.type("Sizes", "8");
    desk.type("Samples per size", "100");
    EXPECT_FALSE(named<QLineEdit>(desk.window, "Time (s)").isEnabled());
    EXPECT_EQ(place(), before);
}

TEST(Advice, NamesControlsInPlaceOfFlagsAndLeavesOtherProgramsCommandsAlone) {
    for (const auto& [message, shown] : std::map<QString, QString>{
             {"It said: \"Invalid --time\"", "It said: \"Invalid --time\""},
             {"Use --qp rc.", "Use “Queue pair type: rc”."},
             {"Try --test tcp.lat,tcp.bw.", "Try “Tests: tcp.lat,tcp.bw”."},
             {"Some sites need --jump or --launcher slurm.",
              "Some sites need “Jump host” or “Launcher: slurm”."},
             {"Leave out --qp, --sl and --mtu.",
              "Leave out “Queue pair type”, “Service level” and “Path MTU”."},
             {"Add it with --setup 'PATH=$PATH:X'.", "Add it with “Setup commands: PATH=$PATH:X”."},
             {"Move away with --on n1:cpu=3.", "Move away with “Binding: 3” for n1."},
             {"Use --mpi-path ucx, or `mpirun --mca pml ucx`.",
              "Use “MPI transport: ucx”, or “mpirun --mca pml ucx”."}})
        EXPECT_EQ(inWindowWords(message), shown);
}

TEST(Planning, APlanFromAFileRunsNothingUntilItIsApprovedEvenAfterARestart) {
    const EmptyHome home;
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
    valueOrThrow(made.settings.set(key::env, "LD_PRELOAD=elsewhere.so"));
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
