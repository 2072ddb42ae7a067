// What the command line reads and prints, on this machine alone.
#include "tests/support/results.h"

#include "core/base/text.h"

#include <gmock/gmock.h>

#include <csignal>

namespace rdmascope::test {
namespace {

class Streams : public testing::Test {
protected:
    // The script calls rdmascope with the arguments as "$@".
    Outcome inShell(const std::string& script, const Words& arguments) const {
        return execute(Words{"bash", "-c", script, "bash"} + workstation.command(arguments));
    }

    const Words quick{"run", "--test", "tcp.lat", "--sizes", "8", "--iters", "50"};
    const std::string stored = FIXTURES "/format-1.rdmarun";
    Workstation workstation;
};

TEST_F(Streams, AnEmptyListOfNodesOrNameOfAFileIsRefused) {
    const auto hostfile = workstation.scratch.write("hosts", "# none\n");
    for (const auto& arguments : std::vector<Words>{{"run", ""},
                                                    {"run", " , "},
                                                    {"run", "local", ""},
                                                    {"probe", ""},
                                                    {"run", "@" + hostfile},
                                                    {"run", "--plan", ""},
                                                    {"run", "--resume", ""},
                                                    {"run", "--plan", R"({"nodes": []})"},
                                                    {"run", "--plan", R"({"nodes": ""})"}}) {
        const auto outcome = workstation.run(arguments);
        EXPECT_EQ(outcome.status, 2) << shellCommand(arguments) << outcome;
    }
}

TEST_F(Streams, AFailedWriteIsAnErrorForEverySubcommand) {
    for (const auto& arguments : std::vector<Words>{{"show", stored},
                                                    {"show", stored, "--csv"},
                                                    {"compare", stored, stored, "--json"},
                                                    {"probe"},
                                                    {"generate", "settings"},
                                                    {"--version"},
                                                    quick + Words{"--csv"}}) {
        const auto outcome = inShell(R"("$@" >/dev/full)", arguments);
        EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "write")) << shellCommand(arguments) << outcome;
    }
}

TEST_F(Streams, ARunIsReadFromAPipe) {
    const auto piped = inShell(R"("$@" <(cat )" + shellWord(stored) + ")", {"show"});
    EXPECT_EQ(piped.status, 0) << piped;
    EXPECT_EQ(piped.output, workstation.run({"show", stored}).output);
}

TEST_F(Streams, ALabelCannotForgeALineOrCommandTheTerminal) {
    const auto file = workstation.scratch.file("run.rdmarun");
    const auto plan =
        R"({"variants": [{"label": {"name": "a\nforged\u001b\u0007\u009b\u202e"}}, {"label": {"name": "b"}}]})";
    const auto measured =
        workstation.run(quick + Words{"--plan", plan, "--rounds", "2", "--name", "x\nforged", "-o", file});
    ASSERT_EQ(measured.status, 0) << measured;
    for (const auto& arguments :
         std::vector<Words>{{"show", file}, {"show", file, "--csv"}, {"compare", file}}) {
        const auto text = workstation.run(arguments).output;
        EXPECT_THAT(text, testing::HasSubstr("a?forged????"));
        EXPECT_THAT(text, testing::Not(testing::HasSubstr("\nforged")));
    }
}

TEST_F(Streams, ConfirmReplacesAFileWithTheFlagThatItAdvises) {
    const auto file = workstation.scratch.file("run.rdmarun");
    ASSERT_EQ(workstation.run(quick + Words{"-o", file}).status, 0);
    const auto existing = workstation.scratch.write("existing", "precious");
    const Words confirm{"compare", file, file, "--confirm", "--rounds", "2", "-o", existing};
    EXPECT_TRUE(mentions(workstation.run(confirm), "--force"));
    EXPECT_EQ(textOf(existing), "precious");
    EXPECT_EQ(workstation.run(confirm + Words{"--force"}).status, 0);
}

TEST_F(Streams, AStoppedRunSaysHowToGoOnAndResumingTakesOnlyHowNodesAreReached) {
    const auto file = workstation.scratch.file("run.rdmarun");
    Child child(workstation.command({"run", "--test", "tcp.lat", "--sizes", "8", "--time", "3", "-o", file}));
    ASSERT_TRUE(startsMeasuring(file));
    child.signal(SIGINT);
    EXPECT_THAT(child.wait().errors, testing::EndsWith("rdmascope run --resume " + file + "\n"));
    for (const auto& other : std::vector<Words>{{"--env", "A=1"}, {"local"}, {"--preset", "health"}})
        EXPECT_EQ(workstation.run(Words{"run", "--resume", file} + other).status, 2);
    const auto resumed = workstation.run({"run", "--resume", file, "--launcher", "ssh"});
    EXPECT_EQ(resumed.status, 0) << resumed;
}

} // namespace
} // namespace rdmascope::test
