// The command line on this machine alone.
#include "tests/support/results.h"

#include "core/model/settings.h"

namespace rdmascope::test {
namespace {

class CommandLine : public testing::Test {
protected:
    const Words quick{"run", "--test", "tcp.lat", "--sizes", "8", "--iters", "50"};
    Workstation workstation;
};

TEST_F(CommandLine, NoArgumentsMeasureTcpAndSharedMemoryOnDifferentCpus) {
    const auto outcome = workstation.json({"run", "--time", "0.3"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    Words seen;
    for (const auto& series : outcome.json.at("series")) {
        seen.push_back(series.at("test").get<std::string>() + " " +
                       series.at("observed").at("transport").get<std::string>());
        EXPECT_EQ(series.at("points").size(), 23);
        EXPECT_NE(series.at("ends").at(0).at("processes").at(0).at("cpus"),
                  series.at("ends").at(1).at("processes").at(0).at("cpus"));
    }
    EXPECT_EQ(seen, (Words{"tcp.lat tcp", "tcp.bw tcp", "mpi.lat shm", "mpi.bw shm"}));
}

TEST_F(CommandLine, EveryRunIsStoredAndShowsAsItRan) {
    const auto measured = workstation.json(quick);
    const auto stored =
        std::filesystem::directory_iterator(workstation.scratch.path() / "data/rdmascope/runs")->path();
    EXPECT_EQ(workstation.json({"show", stored}).json, measured.json);
    EXPECT_FALSE(
        measured.json.at("series").at(0).at("points").at(0).at("latency_ns").contains("p99")); // of 50
                                                                                               // samples
}

TEST_F(CommandLine, AnExistingFileIsReplacedOnlyWhenToldTo) {
    const auto file = workstation.scratch.write("precious.rdmarun", "precious");
    const auto refused = workstation.run(quick + Words{"-o", file});
    EXPECT_TRUE(refused.status == 2 && mentions(refused, "--force")) << refused;
    EXPECT_EQ(workstation.run({"run", "--resume", file}).status, 2);
    EXPECT_EQ(workstation.run(quick + Words{"--save-plan", file}).status, 2);
    EXPECT_EQ(textOf(file), "precious");
    EXPECT_EQ(workstation.run(quick + Words{"-o", file, "--force"}).status, 0);
    EXPECT_EQ(workstation.run({"show", file}).status, 0);
}

TEST_F(CommandLine, ASavedPlanRunsAndAnnouncesItsCommands) {
    const auto file = workstation.scratch.file("plan.json");
    ASSERT_EQ(workstation.run(quick + Words{"--setup", "true", "--save-plan", file}).status, 0);
    const auto outcome = workstation.json({"run", "--plan", file, "--iters", "7"});
    EXPECT_TRUE(outcome.status == 0 && mentions(outcome, "--setup true")) << outcome;
    EXPECT_EQ(outcome.json.at("series").at(0).at("points").at(0).at("samples"), 7);
}

TEST_F(CommandLine, ARunsOwnCommandRunsTheSamePlan) {
    const auto first =
        workstation.json(quick + Words{"--env", "A=it's", "--diagnose=off", "--on", "local-2:cpu=none",
                                       "--vary", "wait=poll,events", "--rounds", "1"});
    const auto command = first.json.at("command").get<std::string>();
    const auto again =
        execute({"sh", "-c", program() + command.substr(command.find(' ')) + " --json -o /dev/null"});
    ASSERT_EQ(again.status, 0) << again;
    EXPECT_EQ(nlohmann::json::parse(again.output).at("command"), command);
}

TEST_F(CommandLine, RequirementsSetTheExitStatus) {
    EXPECT_EQ(workstation.run(quick + Words{"--require", "median<10s"}).status, 0);
    EXPECT_EQ(workstation.run(quick + Words{"--require", "median<1ns"}).status, 3);
}

TEST_F(CommandLine, BadInputExitsWithTwoAndStillPrintsJson) {
    for (const auto& settings :
         {Words{"--sizes", "2G"}, Words{"--test", "verbs.read.lat", "--qp", "ud"},
          Words{"--connect", "cm", "--sl", "1"}, Words{"n[1-5000]"}, Words{"--vary", "sl"},
          Words{"--test", "tcp.lat", "--qps", "2"}, Words{"--test", "verbs.send.lat", "--qps", "2"}}) {
        const auto outcome = workstation.json(Words{"run"} + settings);
        EXPECT_EQ(outcome.status, 2) << outcome;
        EXPECT_EQ(outcome.json.at("status"), "failed");
    }
}

TEST_F(CommandLine, FlagsGoOnTopOfAPresetUnlessEveryVariantOverridesThem) {
    const auto outcome =
        workstation.json(quick + Words{"--preset", "upgrade", "--rounds", "2", "--vary", "wait=poll,events"});
    Words seen;
    for (const auto& series : outcome.json.at("series"))
        seen.push_back(series.at("test").get<std::string>() + " " +
                       series.at("variant").at("wait").get<std::string>());
    EXPECT_EQ(seen, (Words{"tcp.lat poll", "tcp.lat events"})) << outcome;

    for (const auto& flags :
         {Words{"--preset", "near-far", "--cpu", "0"}, Words{"--on", "local-1:cpu=0", "--vary", "cpu=0,1"}}) {
        const auto refused = workstation.run(quick + flags);
        EXPECT_TRUE(refused.status == 2 && mentions(refused, "each variant")) << refused;
    }
}

TEST_F(CommandLine, AFailingSetupIsQuoted) {
    const auto outcome = workstation.run(quick + Words{"--setup", "module load nonesuch"});
    EXPECT_TRUE(outcome.status == 1 && mentions(outcome, "--setup failed")) << outcome;
}

TEST_F(CommandLine, HelpAndTheManualListEverySetting) {
    const auto help = workstation.run({"run", "--help"}).output;
    for (const auto& spec : settingTable())
        EXPECT_NE(help.find("--" + std::string(spec.name)), std::string::npos) << spec.name;
    EXPECT_EQ(workstation.run({"generate", "settings"}).output, textOf(FIXTURES "/../../docs/settings.md"))
        << "Run: rdmascope generate settings >docs/settings.md";
}

} // namespace
} // namespace rdmascope::test
