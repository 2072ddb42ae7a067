// Plans from files, and the approvals that the window shares with the command line.
#include "app/gui/report/exportdialog.h"
#include "app/gui/theme/preferencefile.h"
#include "core/import/open.h"
#include "core/store/approval.h"
#include "core/store/files.h"
#include "tests/gui/desk/desk.h"
#include "tests/gui/desk/maderuns.h"

#include <QCheckBox>
#include <QPlainTextEdit>

namespace rdmascope::test {
namespace {

bool isOwnersAlone(const QString& file) {
    return !QFile::permissions(file).testAnyFlags(QFile::ReadGroup | QFile::ReadOther);
}

TEST(Trusting, APlansRangesAreExpandedAndShownWithItsJumpHostAndTheAnswerIsRemembered) {
    const Scratch scratch;
    const auto file = QString::fromStdString(
        scratch.write("plan.json", R"({"nodes": ["host[1-2]"], "settings": {"jump": "host3"}})"));
    Desk desk;
    desk.window.fileCommands().open({file});
    ASSERT_TRUE(soon([&] { return desk.message().contains("Approve"); }));
    EXPECT_EQ(named<QPlainTextEdit>(desk.window, desk.message()).toPlainText(),
              "Nodes: host1, host2\n--jump host3");
    EXPECT_FALSE(isApproved(approvalOf(desk.plan())));
    desk.click("Approve");
    EXPECT_TRUE(isApproved(approvalOf(desk.plan())));
}

TEST(Trusting, WhatWasTypedIsSavedPrivatelyAndRunsWithoutAQuestionButASavedCopyDoesNot) {
    const EmptyHome home;
    const Scratch scratch;
    const auto own = QString::fromStdString(scratch.file("own.json"));
    const auto copy = QString::fromStdString(scratch.file("copy.json"));
    Desk desk;
    desk.set("setup", "true");
    desk.window.fileCommands().savePlan(own);
    EXPECT_TRUE(isOwnersAlone(own));
    EXPECT_TRUE(isApproved(approvalOf(valueOrThrow(readPlan(own.toStdString())))));

    Plan foreign;
    valueOrThrow(foreign.settings.set(key::setup, "false"));
    desk.window.runCommands().usePlan(foreign);
    desk.window.fileCommands().savePlan(copy);
    desk.window.close();
    EXPECT_FALSE(isApproved(approvalOf(foreign)));
    EXPECT_TRUE(isOwnersAlone(preferenceFile().fileName()));
}

TEST(Trusting, APlanMadeFromAnOwnRunStartsAndOneThatAddsACommandAsks) {
    const EmptyHome home;
    Desk desk;
    desk.set("test", "tcp.lat");
    desk.set("sizes", "8");
    desk.set("iters", "10");
    desk.set("setup", "true");
    auto plan = desk.runToEnd().plan;
    valueOrThrow(plan.addVaried("tclass=0,8"));
    auto laundered = plan;
    valueOrThrow(laundered.settings.set(key::env, "LD_PRELOAD=theirs.so"));
    desk.window.runCommands().runAside(laundered, "Confirm");
    EXPECT_FALSE(desk.bench.live.running());
    EXPECT_TRUE(desk.message().contains("Approve"));
    desk.window.runCommands().runAside(plan, "Confirm");
    EXPECT_TRUE(desk.bench.live.running());
}

TEST(Exporting, AnonymizeStaysTickedForTheNextExport) {
    const Scratch scratch;
    const auto runs = openRuns({writeSweep(scratch.file("a.rdmarun")).toStdString()});
    ExportDialog first(runs, RateUnit::Bits);
    first.show();
    named<QCheckBox>(first, "Anonymize").click();
    ExportDialog second(runs, RateUnit::Bits);
    second.show();
    EXPECT_TRUE(named<QCheckBox>(second, "Anonymize").isChecked());
}

} // namespace
} // namespace rdmascope::test
