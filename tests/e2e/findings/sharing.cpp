// A link that is shared with other traffic, and an address that is shared with another node.
#include "core/model/text.h"
#include "tests/support/workstation.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

std::vector<std::string> findingIds(const nlohmann::json& run, const std::string& severity) {
    std::vector<std::string> ids;
    for (const auto& finding : run.at("findings"))
        if (finding.at("severity") == severity) ids.push_back(finding.at("id"));
    return ids;
}

TEST(Sharing, ASecondRunOnOneWireIsOtherTraffic) {
    REQUIRE_LAB();
    const PrivateLab lab(2);
    lab.must("workstation", "tc qdisc add dev host2-1 root tbf rate 100mbit burst 32k latency 50ms");
    const Workstation workstation(lab);
    const Words stream{"run", "host1,host2", "--iface", "eth1", "--test", "tcp.bw", "--sizes", "64K"};
    const auto foundOtherTraffic = [&] {
        return std::ranges::count(findingIds(workstation.json(stream).json, "warning"), "other-traffic") != 0;
    };
    EXPECT_FALSE(foundOtherTraffic());

    // TCP shares a wire unevenly, so one rival might leave the measured run most of it.
    const auto rival = [&](const std::string& file) {
        return workstation.command(stream + Words{"--time", "60", "-o", workstation.scratch.file(file)});
    };
    const Child first(rival("first.rdmarun")), second(rival("second.rdmarun"));
    for (const auto* file : {"first.rdmarun", "second.rdmarun"})
        ASSERT_TRUE(eventually([&] { return contains(textOf(workstation.scratch.file(file)), "\"visit"); },
                               Seconds(30)));
    EXPECT_TRUE(foundOtherTraffic());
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
