#include "core/import/open.h"
#include "core/model/json.h"
#include "core/report/aliases.h"
#include "core/report/document.h"
#include "core/report/results.h"
#include "tests/unit/compare/simulation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Report reportOf(const std::vector<rdmascope::Run>& runs, const ReportOptions& options = {}) {
    std::vector<std::shared_ptr<const rdmascope::Run>> shared;
    shared.reserve(runs.size());
    for (const auto& run : runs) shared.push_back(std::make_shared<const rdmascope::Run>(run));
    return makeReport(shared, options);
}

std::string htmlWithoutFigures(const Report& report) {
    return htmlOf(report, [](const block::Figure&) { return ""; });
}

TEST(Results, JsonLeavesOutWhatIsNotKnown) {
    const auto ours = Json::parse(resultsJson(simulate(planWith({"test=tcp.lat,tcp.bw"}), always(1000))));
    EXPECT_EQ(ours["status"], "complete");
    EXPECT_EQ(ours["series"][0]["from"], "n01");
    const auto& point = ours["series"][0]["points"][0];
    EXPECT_EQ(point["bytes"], 8);
    EXPECT_EQ(point["samples"], 160);
    EXPECT_NEAR(point["latency_ns"]["median"], 1000, 20);
    EXPECT_FALSE(point["latency_ns"].contains("p99"));
    EXPECT_NEAR(ours["series"][1]["points"][0]["bytes_per_s"], 8e6, 2e5);
    EXPECT_FALSE(ours["series"][1]["points"][0].contains("latency_ns"));
    const auto theirs = Json::parse(resultsJson(valueOrThrow(importText("tcp_lat:\n latency = 13 us\n"))));
    EXPECT_EQ(theirs["series"][0]["points"][0], Json::parse(R"({"latency_ns": {"mean": 13000.0}})"));
}

TEST(Results, ACellIsNeverAFormula) {
    EXPECT_EQ(csvCell("=1+1"), "'=1+1");
    EXPECT_EQ(csvCell("\t@SUM(A1)"), "\"'\t@SUM(A1)\"");
    EXPECT_EQ(csvCell("a;\"b\"\n"), "\"a;\"\"b\"\"\n\"");
    EXPECT_EQ(csvCell("n01"), "n01");
}

TEST(Report, HasItsSectionsInOrder) {
    auto a = simulate(planWith({"require=median<1.2us"}), always(1000));
    a.nodes = {{.node = "n01"}, {.node = "n02"}};
    const auto report = reportOf({a, simulate(planWith({"sl=3"}), always(1500))});
    std::vector<std::string> headings;
    for (const auto& any : report.blocks)
        if (const auto* heading = std::get_if<block::Heading>(&any); heading && !heading->minor)
            headings.push_back(heading->text);
    EXPECT_THAT(headings, testing::ElementsAre("Findings", "Headline figures", "Pass marks", "Charts",
                                               "Topology", "Tables", "Definitions", "To reproduce"));
    EXPECT_LT(markdownOf(report).find("| sl |"), markdownOf(report).find("## "));
    EXPECT_THAT(std::get<block::Callout>(report.blocks.front()).lead.at(0), HasSubstr("B is 50% slower"));
    EXPECT_THAT(markdownOf(report), HasSubstr(commandLine(a.plan)));
}

TEST(Report, OfAMatrixHasTheHeatMapAndNamesThePairsThatFail) {
    rdmascope::Run run;
    const std::vector<std::string> nodes{"n01", "n02", "n03", "n04"};
    for (const auto& from : nodes)
        for (const auto& to : nodes)
            if (from < to)
                run.series.push_back(
                    simulate(planWith({"sizes=8"}, {from, to}), always(to == "n04" ? 9000 : 1000)).series[0]);
    run.plan = planWith({"sizes=8", "require=median<2us"}, nodes);
    run.status = Status::Complete;
    const auto text = markdownOf(reportOf({run}));
    EXPECT_THAT(text, HasSubstr("3 of 4 nodes pass. n04 misses"));
    EXPECT_THAT(text, HasSubstr("| n04 | slow |"));
    EXPECT_THAT(text, HasSubstr("| to n04 |"));
}

TEST(Report, UsersTextStaysText) {
    const std::string hostile = "<script>alert(1)</script> | [x](http://e) ``` *y* &amp;\n# z";
    auto run = simulate(planWith({"env=X=" + hostile}), always(1000));
    run.annotation = {hostile, {hostile}, hostile};
    run.log = {{.node = "n01", .text = hostile}};
    const auto report = reportOf({simulate(planWith({}), always(1000)), run}, {.title = hostile});
    const auto html = htmlWithoutFigures(report);
    EXPECT_THAT(html, Not(HasSubstr("<script")));
    EXPECT_THAT(html, HasSubstr("&lt;script&gt;alert(1)&lt;/script&gt; | [x](http://e) ``` *y* &amp;amp;"));
    bool fenced = false;
    for (const auto& line : split(markdownOf(report), "\n")) {
        if (line.starts_with("````")) fenced = !fenced;
        if (fenced) continue;
        for (const auto* markup : {"<script", "[x]", "*y*", "t&gt; | "})
            EXPECT_THAT(line, Not(HasSubstr(markup)));
        EXPECT_NE(line, "# z");
    }
    EXPECT_FALSE(fenced);
}

TEST(Anonymize, NoNameOrAddressIsLeftInAnyFormat) {
    auto run = simulate(planWith({"gid=10.91.4.0/24", "jump=carol@gate.acme.example",
                                  "setup=. /home/dave/env", "test=tcp.lat,mpi.lat"},
                                 {"alice@orion01:2222", "10.91.0.8"}),
                        always(1000));
    valueOrThrow(run.plan.setOnNode("alice@orion01:2222:env=PEER=orion02"));
    run.nodes = {{.node = "alice@orion01:2222",
                  .hostname = "orion01.acme.example",
                  .user = "alice",
                  .interfaces = {{.name = "enxb8599f4a1b2c", .addresses = {{"10.91.4.7", 24}}}},
                  .devices = {{.name = "mlx5_0",
                               .guid = "b859:9f03:00d4:1a2b",
                               .ports = {{.gids = {{.address = "fe80::ba59:9f03:d4:1a2b"}}}}}}},
                 {.node = "10.91.0.8", .hostname = "orion02", .user = "bob"}};
    run.series[0].step.ends[0].address = "10.91.4.7";
    run.series[0].step.ends[0].iface = "enxb8599f4a1b2c";
    run.series[1].launchCommand = "mpirun -H ORION01,orion02ib --mca btl_tcp_if_include 10.91.4.0/24";
    run.series[1].failure = Failure{.node = "10.91.0.8", .cause = "bob may not log in at 10.91.0.8:22."};
    run.annotation = {
        "orion[01-02]", {"orion01"}, "Ask erin@corp.example about 0xb8599f0300d41a2b and b8:59:9f:4a:1b:2c."};
    run.log = {
        {.node = "10.91.0.8",
         .text = "[orion02:41] gid 0000:0000:0000:0000:0000:ffff:0a5b:0407 to [fd12:3456::7]:22 via vega09"}};
    run.fabric =
        "[1] \"H-b8599f0300d41a2b\"[1] # \"vega09 mlx5_0\"\nSwitch 36 \"S-b8599f0300aaaaaa\" # "
        "\"MF0;hall-b:MQM8700/U1\"\n";
    auto theirs =
        valueOrThrow(importText("$ mpirun -H lyra1,lyra2 osu_latency\n# Size Latency (us)\n1 1.00\n2 "
                                "1.00\nrank 0 on lyra1 was killed\n"));
    theirs.annotation.name = "lyra1.log";

    const auto report = reportOf({run, theirs}, {.title = "orion01 is slow", .anonymize = true});
    const auto everything = lowerCase(
        htmlWithoutFigures(report) + markdownOf(report) + textOf(report, ".csv").value_or("") +
        textOf(report, ".json").value_or("") + toText(Json(report.runs[0]->nodes)) + report.runs[0]->fabric);
    for (const auto* secret :
         {"orion", "alice",   "bob",  "carol", "dave",  "erin", "gate.", "acme", "corp",   "10.91",
          "0a5b",  "a5b:407", "b859", "ba59",  "4a:1b", "1a2b", "fd12",  "vega", "hall-b", "lyra"})
        EXPECT_EQ(everything.find(secret), std::string::npos)
            << everything.substr(std::min(everything.find(secret), everything.size()), 80);
    EXPECT_THAT(everything, HasSubstr("node-1 is slow"));
    EXPECT_THAT(everything, HasSubstr("mlx5_0"));
}

TEST(Anonymize, AddressesKeepTheirSubnetsAndTheRestIsUntouched) {
    Aliases aliases;
    const auto subnet = Subnet::parse(aliases.replaced("10.1.4.0/24")).value_or(Subnet());
    EXPECT_TRUE(subnet.holds(aliases.replaced("10.1.4.7")));
    EXPECT_FALSE(subnet.holds(aliases.replaced("10.1.5.7")));
    EXPECT_NE(aliases.replaced("10.1.4.7"), aliases.replaced("10.1.4.8"));
    EXPECT_EQ(aliases.replaced("::ffff:10.1.4.7"), "::ffff:" + aliases.replaced("10.1.4.7"));
    const std::string harmless =
        "0000:3b:00.0 at 09:30:00, firmware 28.39.1002, std::bad_alloc, 127.0.0.1, 123456789012 bytes";
    EXPECT_EQ(aliases.replaced(harmless), harmless);
}

TEST(Anonymize, ANodeMayBeNamedAsOneOfOurOwnWords) {
    const auto report =
        reportOf({simulate(planWith({"cpu=far"}, {"tcp", "far"}), always(1000))}, {.anonymize = true});
    EXPECT_EQ(commandLine(report.runs[0]->plan),
              "rdmascope run node-1,node-2 --test tcp.lat --sizes 8,256,4K --cpu far");
}

} // namespace
} // namespace rdmascope::test
