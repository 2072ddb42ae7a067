// Which plans need approval, and how plans are stored.
#include "core/store/approval.h"

#include "core/compare/confirm.h"
#include "core/report/document.h"
#include "core/store/files.h"
#include "core/store/journal.h"
#include "tests/support/child.h"
#include "tests/unit/compare/simulation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

class Approvals : public testing::Test {
protected:
    void SetUp() override { setenv("XDG_DATA_HOME", scratch.file("data").c_str(), 1); }
    void TearDown() override { unsetenv("XDG_DATA_HOME"); }

    static bool mayConfirm(const rdmascope::Run& a, const rdmascope::Run& b) {
        auto sources = approvalsIn(a);
        std::ranges::move(approvalsIn(b), std::back_inserter(sources));
        return isApproved(approvalOf(valueOrThrow(confirmPlan(compare(sidesOf({&a, &b}))))), sources);
    }

    static rdmascope::Run withMpirun(const std::string& mpirun) {
        auto run = simulate(planWith({"test=mpi.lat"}), always(1000));
        run.nodes = {{.node = "n01", .mpi = MpiInstallation{.mpirun = mpirun}}};
        return run;
    }

    static bool isPrivate(const std::filesystem::path& file) {
        using std::filesystem::perms;
        return (std::filesystem::status(file).permissions() & (perms::group_all | perms::others_all)) ==
               perms::none;
    }

    Scratch scratch;
};

TEST_F(Approvals, AnAnswerHoldsForTheSameNodesAndSettingsOnly) {
    EXPECT_TRUE(isApproved(approvalOf(planWith({"sl=3"}))));
    for (const auto* setting : {"setup=true", "env=A=1", "mca=a=1", "mpi-prefix=/opt", "jump=gate",
                                "launcher=ssh", "slurm-options=-A x", "slurm-job=4"}) {
        SCOPED_TRACE(setting);
        EXPECT_FALSE(isApproved(approvalOf(planWith({setting}))));
        valueOrThrow(approve(approvalOf(planWith({setting}))));
        EXPECT_TRUE(isApproved(approvalOf(planWith({setting, "sl=3"}))));
        EXPECT_FALSE(isApproved(approvalOf(planWith({setting, "env=B=2"}))));
        EXPECT_FALSE(isApproved(approvalOf(planWith({setting}, {"n01", "n03"}))));
    }
    EXPECT_TRUE(isPrivate(dataFolder() / "approved"));
    EXPECT_THAT(textOf(dataFolder() / "approved"), testing::Not(testing::HasSubstr("gate")));
}

TEST_F(Approvals, ACommandThatVariantsOverrideIsShownAndCannotForgeALine) {
    auto plan = planWith({"setup=one\n--env A=1\033[2K"});
    valueOrThrow(plan.addVaried("setup=a,b"));
    EXPECT_EQ(describe(approvalOf(plan)),
              "Nodes: n01, n02\n--setup 'one?--env A=1?[2K'\n--setup a\n--setup b");
}

TEST_F(Approvals, APlanFromOwnRunsIsApprovedButNotOneWithAForeignSettingOrNode) {
    const auto own = simulate(planWith({"env=TOKEN=1"}), always(1000));
    const auto elsewhere = simulate(planWith({}, {"m01", "m02"}), always(2000));
    valueOrThrow(rememberOwnRun(own));
    EXPECT_TRUE(mayConfirm(own, simulate(planWith({"sl=3"}), always(2000))));
    EXPECT_FALSE(mayConfirm(own, simulate(planWith({"setup=theirs"}), always(2000))));
    EXPECT_FALSE(mayConfirm(own, elsewhere));
    valueOrThrow(rememberOwnRun(elsewhere));
    EXPECT_TRUE(mayConfirm(own, elsewhere));
}

TEST_F(Approvals, ARecordedMpiInstallationCountsOnlyIfOurOwnProbeFoundIt) {
    const auto before = withMpirun("/opt/old/bin/mpirun");
    const auto after = withMpirun("/opt/new/bin/mpirun");
    valueOrThrow(rememberOwnRun(before));
    valueOrThrow(rememberOwnRun(after));
    EXPECT_TRUE(mayConfirm(before, after));
    EXPECT_FALSE(mayConfirm(before, withMpirun("/tmp/theirs/bin/mpirun")));
}

TEST_F(Approvals, ARerunMayNameTheNodesThatASlurmJobGave) {
    const auto asked = planWith({"launcher=slurm"}, {});
    valueOrThrow(rememberOwnPlan(asked));
    EXPECT_TRUE(isApproved(approvalOf(planWith({"launcher=slurm"})), {approvalOf(asked)}));
}

TEST_F(Approvals, AReportOfSecretsIsPrivateUnlessItIsAnonymized) {
    const auto run =
        std::make_shared<const rdmascope::Run>(simulate(planWith({"env=TOKEN=1"}), always(1000)));
    EXPECT_EQ(makeReport({run}).readers, Readers::OwnerAlone);
    EXPECT_EQ(makeReport({run}, {.anonymize = true}).readers, Readers::AsUmaskSays);
}

TEST_F(Approvals, APlanWithSecretsIsPrivateEvenInPlaceOfAnOpenFileOrThroughALink) {
    const auto open = std::filesystem::perms::all;
    const auto file = scratch.write("plan.json", "{}");
    std::filesystem::create_symlink(file, scratch.file("link.json"));
    for (const auto& name : {file, scratch.file("link.json")}) {
        std::filesystem::permissions(file, open);
        valueOrThrow(writePlan(name, planWith({"env=TOKEN=1"})));
        EXPECT_TRUE(isPrivate(file)) << name;
        EXPECT_EQ(valueOrThrow(readPlan(file)), planWith({"env=TOKEN=1"}));
    }
    std::filesystem::create_directories(runsFolder());
    std::filesystem::permissions(runsFolder(), open);
    valueOrThrow(Journal::create(newRunFile(), false));
    EXPECT_TRUE(isPrivate(runsFolder()));
}

} // namespace
} // namespace rdmascope::test
