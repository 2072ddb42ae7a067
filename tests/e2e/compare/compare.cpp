// compare and bisect, on real runs. The truths come from rate limits on the lab's switch.
#include "tests/support/workstation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

using testing::HasSubstr;

// On the second rail, a 16 KiB message needs 13 ms to reach host2.
Fault slowSecondRail() {
    return {Lab::shared(), "workstation",
            "tc qdisc add dev host2-2 root tbf rate 10mbit burst 10k latency 1s",
            "tc qdisc del dev host2-2 root"};
}

std::string measured(const Workstation& workstation, const std::string& name, const Words& settings) {
    auto file = workstation.scratch.file(name + ".rdmarun");
    const auto outcome = workstation.run(
        Words{"run", "host1,host2", "--test", "tcp.lat", "--sizes", "16K", "--time", "0.6", "-o", file} +
        settings);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return file;
}

TEST(Compare, ASlowerRailIsWorseAtFirstUnconfirmedAndThenConfirmed) {
    REQUIRE_LAB();
    const auto fault = slowSecondRail();
    const Workstation workstation(Lab::shared());
    const auto a = measured(workstation, "a", {"--iface", "eth1"});
    const auto b = measured(workstation, "b", {"--iface", "eth2"});

    auto stored = workstation.json({"compare", a, b});
    EXPECT_EQ(stored.status, 0) << stored;
    EXPECT_EQ(stored.json["confirmed"], false);
    EXPECT_EQ(stored.json["points"][0]["verdict"], "worse") << stored;
    EXPECT_EQ(stored.json["differences"][0]["name"], "iface");
    EXPECT_EQ(stored.json["differences"][0]["values"], nlohmann::json({"eth1", "eth2"}));
    EXPECT_EQ(workstation.run({"compare", b, a, "--fail-on-worse"}).status, 0);

    auto confirmed = workstation.json({"compare", a, b, "--confirm", "--fail-on-worse"});
    EXPECT_EQ(confirmed.status, 3) << confirmed;
    EXPECT_EQ(confirmed.json["confirmed"], true);
    EXPECT_GT(confirmed.json["points"][0]["interval"][0], 1);
}

TEST(Compare, ConfirmingUnderLoadDoesNotJudgeTheLoad) {
    REQUIRE_LAB();
    const Workstation workstation(Lab::shared());
    const auto file = measured(workstation, "loaded", {"--load", "--vary", "tclass=0,8", "--rounds", "2"});
    const auto confirmed = workstation.json({"compare", file, "--confirm", "--rounds", "2"});
    ASSERT_EQ(confirmed.json.at("points").size(), 2) << confirmed;
    for (const auto& point : confirmed.json.at("points")) EXPECT_EQ(point.at("test"), "tcp.lat");
}

TEST(Bisect, FindsTheOneHarmfulChangeAmongThree) {
    REQUIRE_LAB();
    const auto fault = slowSecondRail();
    const Workstation workstation(Lab::shared());
    const auto a = measured(workstation, "a", {"--iface", "eth1"});
    const auto b = measured(workstation, "b", {"--iface", "eth2", "--tclass", "8", "--env", "HARMLESS=1"});
    auto outcome = workstation.json({"bisect", a, b});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.json["causes"], nlohmann::json({"iface"})) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr("--env HARMLESS=1"));
}

// The site's new defaults let UCX in, which takes the slow rail. Both runs have the same plan.
TEST(Bisect, FindsTheMpiComponentThatNobodyAskedFor) {
    REQUIRE_LAB();
    const PrivateLab lab(2);
    lab.must("workstation", "tc qdisc add dev host2-2 root tbf rate 10mbit burst 10k latency 1s");
    const Workstation workstation(lab);
    const auto measuredWith = [&](const std::string& name, const std::string& defaults) {
        for (const auto* node : {"host1", "host2"})
            lab.must(node, "printf '%s\\n' " + defaults + " >/etc/openmpi/openmpi-mca-params.conf");
        auto file = workstation.scratch.file(name);
        const auto outcome =
            workstation.run({"run", "host1,host2", "--test", "mpi.lat", "--sizes", "16K", "--time", "0.6",
                             "--env", "UCX_NET_DEVICES=eth2", "--env", "UCX_TLS=tcp,self", "-o", file});
        EXPECT_EQ(outcome.status, 0) << outcome;
        return file;
    };
    const std::string always = "btl=tcp,self btl_tcp_if_include=eth1 pml_ucx_tls=any pml_ucx_devices=any ";
    const auto before = measuredWith("before", always + "pml=^cm,ucx");
    const auto after = measuredWith("after", always + "pml=^cm");
    auto outcome = workstation.json({"bisect", before, after, "--rounds", "8"});
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.json["causes"], nlohmann::json({"mca pml"})) << outcome;
    EXPECT_THAT(outcome.json.value("summary", ""), HasSubstr("comes from mca pml"));
}

TEST(Compare, OtherToolsFilesCompareButCannotBeRunAgain) {
    const Workstation workstation;
    const auto osu = [&](const std::string& name, const std::string& figure) {
        return workstation.scratch.write(
            name, "# OSU MPI Latency Test v5.0\n# Size Latency (us)\n0 " + figure + "\n");
    };
    const Words files{osu("before", "1.16"), osu("after", "1.48")};
    const auto outcome = workstation.run(Words{"compare", "--fail-on-worse"} + files);
    EXPECT_EQ(outcome.status, 3) << outcome;
    EXPECT_THAT(outcome.output, HasSubstr("B is 28% slower at 0 B"));
    EXPECT_EQ(workstation.run(Words{"bisect"} + files).status, 2);
    EXPECT_EQ(workstation.run({"compare", files[0]}).status, 2);
    EXPECT_EQ(
        workstation.run({"compare", files[0], FIXTURES "/peers/ib_write_bw.txt", "--fail-on-worse"}).status,
        2);
}

} // namespace
} // namespace rdmascope::test
