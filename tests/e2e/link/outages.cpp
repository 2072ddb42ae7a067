// Trouble between the workstation and the nodes.
#include "tests/e2e/link/site.h"
#include "tests/support/results.h"

#include <csignal>
#include <thread>

namespace rdmascope::test {
namespace {

class Outage : public Site, public testing::WithParamInterface<const char*> {
protected:
    int hostCount() const override { return 3; }

    // Sleeping ends leave the CPUs to the test.
    Words soak(const std::string& seconds) const {
        return user->command({"run", "host2,host3", "--jump", "host1", "--launcher", GetParam(), "--test",
                              "tcp.lat", "--sizes", "8", "--wait", "events", "--iface", "eth1", "--time",
                              seconds, "-o", file(), "--json"});
    }

    std::string file() const { return user->scratch.file("soak.rdmarun"); }
    void dropJumpHostsConnections() const { lab->must("host1", "kill -9 $(pgrep -u bench sshd)"); }

    void expectWhole(Child& run, double seconds, bool loggedInAgain) const {
        const auto outcome = run.wait();
        ASSERT_EQ(outcome.status, 0) << outcome;
        const auto series = nlohmann::json::parse(outcome.output).at("series");
        ASSERT_EQ(series.size(), 1);
        EXPECT_NEAR(series.at(0).at("points").at(0).at("seconds").get<double>(), seconds, seconds / 5);
        EXPECT_EQ(contains(textOf(file()), "Logging in again"), loggedInAgain);
        EXPECT_TRUE(lab->nothingLeftOn({"host2", "host3"}));
    }
};

TEST_P(Outage, AStoppedWorkstationAndAStalledNetworkCostNothing) {
    Child run(soak("24"));
    ASSERT_TRUE(startsMeasuring(file()));
    run.signal(SIGSTOP);
    std::this_thread::sleep_for(std::chrono::seconds(10));
    run.signal(SIGCONT);
    lab->must(
        "workstation",
        "nft 'add table inet vpn; add chain inet vpn i { type filter hook input priority 0; policy drop; }'"
        " && sleep 10 && nft delete table inet vpn");
    expectWhole(run, 24, false);
}

TEST_P(Outage, AfterADroppedConnectionItLogsInAgainAndGoesOn) {
    Child run(soak("5"));
    ASSERT_TRUE(startsMeasuring(file()));
    dropJumpHostsConnections();
    expectWhole(run, 5, true);
}

TEST_P(Outage, AJumpHostThatDoesNotLetUsInAgainIsNamedAndNotTheNodes) {
    Child run(soak("60"));
    ASSERT_TRUE(startsMeasuring(file()));
    lab->must("host1", "rm ~bench/.ssh/authorized_keys");
    dropJumpHostsConnections();
    const auto outcome = run.wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.errors,
                AllOf(HasSubstr("jump host host1"), HasSubstr("--resume"), testing::Not(HasSubstr("host2"))));
    const auto sshIsGone = [&] {
        return lab->root("workstation", "pgrep --ns $$ --nslist net -x ssh").status == 1;
    };
    EXPECT_TRUE(eventually(sshIsGone));
}

INSTANTIATE_TEST_SUITE_P(Launchers, Outage, testing::Values("libssh", "ssh"));

} // namespace
} // namespace rdmascope::test
