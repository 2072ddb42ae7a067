// Files from someone else, on this machine alone. Their command leaves a mark when it runs.
#include "tests/support/results.h"

#include "core/base/text.h"

namespace rdmascope::test {
namespace {

class Trust : public testing::Test {
protected:
    Words markingRun(const Words& more) const {
        return Words{"run",     "--test", "tcp.lat", "--sizes",      "8",
                     "--iters", "50",     "--setup", "touch " + mark} +
               more;
    }

    // Whether the command has run since the last call.
    bool ran() const { return std::filesystem::remove(mark); }

    // Each way to run the author's files.
    std::vector<Words> usesOfFiles() {
        const auto plan = author.scratch.file("plan.json");
        const auto a = author.scratch.file("a.rdmarun");
        const auto b = author.scratch.file("b.rdmarun");
        EXPECT_EQ(author.run(markingRun({"--save-plan", plan})).status, 0);
        EXPECT_EQ(author.run(markingRun({"-o", a})).status, 0);
        EXPECT_EQ(author.run(markingRun({"-o", b, "--env", "A=1"})).status, 0);
        const auto text = textOf(a);
        const auto cut = author.scratch.write("cut.rdmarun", text.substr(0, text.find('\n') + 1));
        EXPECT_TRUE(ran());
        return {{"run", "--plan", plan},
                {"run", "--plan", plan, "--preset", "health"},
                {"run", "--resume", cut},
                {"compare", a, b, "--confirm", "--rounds", "2"},
                {"bisect", a, b, "--rounds", "2"}};
    }

    // The answer is typed once the question is there, since what is typed ahead is discarded.
    Outcome answering(const Workstation& user, const Words& arguments, const std::string& answer) const {
        const auto screen = user.scratch.write("screen", "");
        const auto typist =
            "until grep -q yes/no " + shellWord(screen) + "; do sleep 0.1; done; echo " + answer;
        const auto terminal =
            shellCommand({"script", "-qefc", shellCommand(user.command(arguments)), screen});
        return execute({"sh", "-c", "(" + typist + ") | " + terminal}, {}, Seconds(30));
    }

    Workstation author;
    const std::string mark = author.scratch.file("mark");
};

TEST_F(Trust, WithNoTerminalAForeignFileIsRefusedUnlessItIsTrusted) {
    for (const auto& arguments : usesOfFiles()) {
        SCOPED_TRACE(join(arguments, " "));
        const Workstation reader;
        const auto refused = reader.run(arguments);
        EXPECT_EQ(refused.status, 2) << refused;
        for (const auto* shown : {"local-1, local-2", "touch", "--trust"})
            EXPECT_TRUE(mentions(refused, shown)) << refused;
        EXPECT_FALSE(ran());
        EXPECT_NE(reader.run(arguments + Words{"--trust"}).status, 2);
        EXPECT_TRUE(ran());
        EXPECT_NE(reader.run(arguments).status, 2);
        ran();
    }
}

TEST_F(Trust, OwnFilesAndAnInlinePlanNeverAsk) {
    for (const auto& arguments : usesOfFiles()) {
        const auto outcome = author.run(arguments);
        EXPECT_TRUE(ran()) << outcome;
    }
    EXPECT_EQ(Workstation().run({"run", "--plan", textOf(author.scratch.file("plan.json"))}).status, 0);
}

TEST_F(Trust, AnEditedFileAsksAgainAndSavingACopyDoesNotApproveIt) {
    const auto file = author.scratch.file("plan.json");
    ASSERT_EQ(author.run(markingRun({"--save-plan", file})).status, 0);
    auto text = textOf(file);
    author.scratch.write("plan.json", text.insert(text.find("touch"), "true; "));
    const auto copy = author.scratch.file("copy.json");
    EXPECT_EQ(author.run({"run", "--plan", file, "--save-plan", copy}).status, 0);
    for (const auto& plan : {file, copy}) EXPECT_EQ(author.run({"run", "--plan", plan}).status, 2);
    EXPECT_FALSE(ran());
}

TEST_F(Trust, OnATerminalOnlyYesRunsItAndIsRemembered) {
    const Words arguments{"run", "--plan", author.scratch.file("plan.json")};
    ASSERT_EQ(author.run(markingRun({"--save-plan", arguments.back()})).status, 0);
    const Workstation reader;
    EXPECT_EQ(answering(reader, arguments, "no").status, 2);
    EXPECT_FALSE(ran());
    EXPECT_EQ(answering(reader, arguments, "yes").status, 0);
    EXPECT_TRUE(ran());
    EXPECT_EQ(reader.run(arguments).status, 0);
}

} // namespace
} // namespace rdmascope::test
