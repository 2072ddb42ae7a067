// A link that is shared with other traffic, and an address that is shared with another node.
#include "tests/support/workstation.h"

#include <gmock/gmock.h>

#include <future>

namespace rdmascope::test {
namespace {

std::vector<std::string> findingIds(const nlohmann::json& run, const std::string& severity) {
    std::vector<std::string> ids;
    for (const auto& finding : run.at("findings"))
        if (finding.at("severity") == severity) ids.push_back(finding.at("id"));
    return ids;
}

TEST(Sharing, RunsOnOneWireAreEachOthersOtherTraffic) {
    REQUIRE_LAB();
    const PrivateLab lab(2);
    lab.must("workstation", "tc qdisc add dev host2-1 root tbf rate 100mbit burst 32k latency 50ms");
    const Workstation workstation(lab);
    const Words stream{"run", "host1,host2", "--iface", "eth1", "--test", "tcp.bw", "--sizes", "64K"};
    const auto hasOtherTraffic = [](const nlohmann::json& run) {
        return std::ranges::count(findingIds(run, "warning"), "other-traffic") != 0;
    };
    EXPECT_FALSE(hasOtherTraffic(workstation.json(stream).json));

    // TCP shares a wire unevenly, but of three runs one gets a third at most.
    std::vector<std::future<JsonOutcome>> runs(3);
    for (auto& run : runs)
        run = std::async(std::launch::async, [&] {
            return Workstation(lab).json(stream + Words{"--time", "4"});
        });
    int found = 0;
    for (auto& run : runs) found += hasOtherTraffic(run.get().json) ? 1 : 0;
    EXPECT_GT(found, 0);
}

TEST(Sharing, DockersAddressOnBothNodesIsTheOneCauseOfMpisHang) {
    REQUIRE_LAB();
    const PrivateLab lab(2);
    for (const auto* node : {"host1", "host2"})
        lab.must(
            node,
            "ip link add docker0 type bridge; ip addr add 172.17.0.1/16 dev docker0; ip link set docker0 up");
    const auto result = Workstation(lab).json(
        {"run", "host1,host2", "--test", "mpi.lat,mpi.bw", "--timeout", "1", "--diagnose=off"});
    EXPECT_THAT(findingIds(result.json, "error"), testing::ElementsAre("mpi-environment"));
    EXPECT_THAT(result.errors,
                testing::HasSubstr("rdmascope: host1 and host2 both have the address 172.17.0.1"));
    EXPECT_THAT(result.errors, testing::Not(testing::HasSubstr("switch ports")));
}

} // namespace
} // namespace rdmascope::test
