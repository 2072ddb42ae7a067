// The probe, and the rules about hardware, on sysfs trees written for the purpose.
#include "agents/openmpi/probe.h"
#include "agents/probe/probe.h"
#include "core/analysis/path.h"
#include "core/analysis/pcie.h"
#include "tests/unit/analysis/facts.h"
#include "tests/unit/probe/tree.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Two packages of two cores of two threads. An EDR adapter and a GPU hang on one PCIe switch of NUMA node 1.
class SysfsTree : public testing::Test, protected Tree {
protected:
    const std::string rootPort = "sys/devices/pci0000:80/0000:80:01.0";
    const std::string upstream = rootPort + "/0000:81:00.0";
    const std::string downstream = upstream + "/0000:82:08.0";
    const std::string nic = downstream + "/0000:83:00.0";
    const std::string gpu = upstream + "/0000:82:10.0/0000:84:00.0";
    const std::string adapter = nic + "/infiniband/mlx5_0";
    const std::string port = adapter + "/ports/1";

    void SetUp() override {
        write("proc/sys/kernel", {{"hostname", "n1"}, {"random/boot_id", "b00t"}});
        write("proc/self",
              {{"status", "CapEff:\t0000000000000000\nCpus_allowed:\tfe\nCpus_allowed_list:\t1-7"},
               {"limits", "Max locked memory         unlimited            unlimited            bytes"}});
        write("etc", {{"os-release", "NAME=\"Rocky Linux\"\nPRETTY_NAME=\"Rocky Linux 8.9\""}});
        writeProcessors();
        for (const auto& hop : {rootPort, upstream, downstream, nic}) train(hop, "16.0 GT/s PCIe", "16");
        write(nic, {{"numa_node", "1"}});
        write(gpu, {{"numa_node", "1"}, {"class", "0x030200"}, {"vendor", "0x10de"}, {"device", "0x20b0"}});
        write("sys/bus/pci/devices/0000:03:00.0", {{"class", "0x030000"}, {"vendor", "0x1a03"}});
        link("sys/bus/pci/devices/0000:84:00.0", gpu);
        writeAdapter();
    }

    void writeProcessors() {
        write("sys/devices/system",
              {{"cpu/online", "0-7"},
               {"node/online", "0-1"},
               {"node/node0/cpulist", "0-1,4-5"},
               {"node/node1/cpulist", "2-3,6-7"},
               {"node/node1/meminfo", "Node 1 MemTotal:       1048576 kB\nNode 1 MemFree: 4 kB"},
               {"clocksource/clocksource0/current_clocksource", "tsc"}});
        for (int id = 0; id < 8; ++id)
            write(fmt::format("sys/devices/system/cpu/cpu{}/topology", id),
                  {{"physical_package_id", std::to_string(id % 4 / 2)},
                   {"thread_siblings_list", fmt::format("{},{}", id % 4, id % 4 + 4)}});
    }

    void writeAdapter() {
        write(adapter,
              {{"node_type", "1: CA"}, {"hca_type", "MT4123"}, {"node_guid", "0c42:a103:0000:0001"}});
        write(port, {{"state", "4: ACTIVE"},
                     {"phys_state", "5: LinkUp"},
                     {"link_layer", "InfiniBand"},
                     {"rate", "100 Gb/sec (4X EDR)"},
                     {"lid", "0x2f"},
                     {"gids/0", "fe80:0000:0000:0000:0c42:a103:0000:0001"},
                     {"gids/1", "fe80:0000:0000:0000:0000:0000:0000:0000"},
                     {"pkeys/0", "0xffff"},
                     {"pkeys/1", "0x8001"},
                     {"pkeys/2", "0x0000"},
                     {"counters/port_xmit_data", "5000000000"},
                     {"counters/symbol_error", "N/A (no PMA)"},
                     {"hw_counters/packet_seq_err", "3"},
                     {"hw_counters/lifespan", "10"}});
        write(nic + "/net/ib0",
              {{"mtu", "2044"}, {"type", "32"}, {"operstate", "up"}, {"dev_port", "0"}, {"speed", "100000"}});
        link(adapter + "/device", nic);
        link(nic + "/net/ib0/device", nic);
        link(nic + "/driver", "sys/bus/pci/drivers/mlx5_core");
        link("sys/class/infiniband/mlx5_0", adapter);
        link("sys/class/net/ib0", nic + "/net/ib0");
    }

    void train(const std::string& hop, const std::string& speed, const std::string& width,
               const std::string& best = "16.0 GT/s PCIe") {
        write(hop, {{"current_link_speed", speed},
                    {"current_link_width", width},
                    {"max_link_speed", best},
                    {"max_link_width", "16"}});
    }

    Inventory probe() const { return probeNode(root()); }
    Counters counters() const { return readCounters(root()); }

    // The ids and nodes of the warnings before a run from this machine, on that CPU, to a healthy one.
    std::vector<std::string> warnings(int cpu = 2) const {
        auto run = facts::pair("verbs.write.bw");
        facts::makePreview(run);
        run.nodes[0] = probe();
        run.nodes[0].node = "n1";
        run.series[0].step.ends[0].cpus = {cpu};
        for (auto& end : run.series[0].step.ends) end.gid.reset();
        std::vector<std::string> found;
        for (const auto& finding : diagnose(run).findings)
            found.push_back(std::string(nameOf(finding.id)) + " on " + finding.nodes.at(0));
        return found;
    }
};

TEST_F(SysfsTree, GivesPackagesSiblingsAndAllowedCpus) {
    const auto node = probe();
    ASSERT_EQ(node.cpus.size(), 8);
    EXPECT_EQ(node.cpus[6].package, 1);
    EXPECT_EQ(node.cpus[6].numa, 1);
    EXPECT_EQ(node.cpus[6].core, node.cpus[2].core);
    EXPECT_NE(node.cpus[6].core, node.cpus[7].core);
    EXPECT_FALSE(node.cpus[0].allowed);
    EXPECT_TRUE(node.cpus[1].allowed);
    EXPECT_EQ(node.numaNodes.at(1).memory, Bytes{1U << 30U});
    EXPECT_EQ(node.system, "Rocky Linux 8.9");
    EXPECT_EQ(node.bootId, "b00t");
}

TEST_F(SysfsTree, GivesAnInfinibandPortWithItsPcieChain) {
    const auto node = probe();
    const auto& device = node.devices.at(0);
    const auto& found = device.ports.at(0);
    EXPECT_EQ(describe(device, found), "mlx5_0:1 · Active · 100 Gb/s · ib0 · NUMA 1");
    EXPECT_EQ(device.driver, "mlx5_core");
    EXPECT_EQ(found.lid, 0x2f);
    EXPECT_EQ(found.width, 4);
    EXPECT_THAT(found.gids, ElementsAre(Gid{0, GidType::InfiniBand, "fe80::c42:a103:0:1"}));
    EXPECT_EQ(found.pkeys, (std::map<int, int>{{0, 0xffff}, {1, 0x8001}}));
    ASSERT_EQ(device.attachment.pci.size(), 4);
    EXPECT_EQ(describe(device.attachment.pci[0]), "0000:80:01.0 · PCIe 4 x16");
    EXPECT_TRUE(node.interface("ib0")->infiniband);
    EXPECT_FALSE(node.interface("ib0")->software);
}

TEST_F(SysfsTree, ReadsAGidTableWithGapsInNumericOrder) {
    const std::string mapped = "0000:0000:0000:0000:0000:ffff:0a01:0007",
                      empty = "0000:0000:0000:0000:0000:0000:0000:0000";
    write(port, {{"link_layer", "Ethernet"},
                 {"gids/0", empty},
                 {"gids/2", mapped},
                 {"gids/10", mapped},
                 {"gid_attrs/types/2", "IB/RoCE v1"},
                 {"gid_attrs/types/10", "RoCE v2"},
                 {"gid_attrs/ndevs/2", "eth1"},
                 {"gid_attrs/ndevs/10", "eth1"}});
    write(adapter, {{"tc/1/traffic_class", "Global tclass=106"}});
    const auto found = probe().devices.at(0).ports.at(0);
    EXPECT_THAT(found.gids, ElementsAre(Gid{2, GidType::RoceV1, "10.1.0.7", "eth1"},
                                        Gid{10, GidType::RoceV2, "10.1.0.7", "eth1"}));
    EXPECT_EQ(found.forcedTrafficClass, 106);
    EXPECT_TRUE(found.needsGrh);
}

TEST_F(SysfsTree, ASoftwareDeviceAndAVlanSitWhereTheirHardwareDoes) {
    write("sys/class/infiniband/rxe0", {{"parent", "ib0"}, {"ports/1/state", "1: DOWN"}});
    write("sys/class/net/ib0.5", {{"mtu", "1500"}, {"uevent", "DEVTYPE=vlan"}, {"lower_ib0", ""}});
    const auto node = probe();
    EXPECT_TRUE(node.device("rxe0")->software);
    EXPECT_EQ(node.device("rxe0")->attachment.numa, 1);
    EXPECT_EQ(node.port({"rxe0", 1})->state, "Down");
    EXPECT_EQ(node.interface("ib0.5")->parent, "ib0");
    EXPECT_EQ(node.interface("ib0.5")->attachment.numa, 1);
}

TEST_F(SysfsTree, FindsTheGpuAndItsNicButNotTheManagementDisplay) {
    const auto node = probe();
    ASSERT_EQ(node.gpus.size(), 1);
    EXPECT_EQ(node.gpus[0].model, "NVIDIA 20b0");
    EXPECT_THAT(nearestDevices(node, node.gpus[0]), ElementsAre("mlx5_0"));
}

TEST_F(SysfsTree, TheMemlockLimitBindsUnlessTheAgentMayIgnoreIt) {
    EXPECT_EQ(probe().memlock, std::nullopt);
    write("proc/self",
          {{"limits", "Max locked memory         65536                65536                bytes"}});
    EXPECT_THAT(warnings(), ElementsAre("memlock on n1"));
    write("proc/self", {{"status", "CapEff:\t0000000000004000"}});
    EXPECT_EQ(probe().memlock, std::nullopt);
}

TEST_F(SysfsTree, ACounterThatCannotBeReadIsMissingAndNotZero) {
    write("proc/net",
          {{"dev", "Inter-|   Receive |  Transmit\n  ib0:123456789012 2 3 4 0 0 0 0 5 6 7 8 0 0 0 0"}});
    auto read = counters();
    EXPECT_EQ((read.ports[{"mlx5_0", 1}]),
              (CounterValues{{"port_xmit_data", 5000000000}, {"packet_seq_err", 3}}));
    EXPECT_EQ(read.interfaces["ib0"]["rx_bytes"], 123456789012);
    EXPECT_EQ(read.interfaces["ib0"]["tx_packets"], 6);
}

TEST_F(SysfsTree, AHealthyMachineRaisesNothing) {
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(SysfsTree, ACpuOfTheOtherPackageIsFarUnlessTheKernelDoesNotSay) {
    EXPECT_THAT(warnings(1), ElementsAre("far-from-nic on n1"));
    write(nic, {{"numa_node", "-1"}});
    EXPECT_THAT(warnings(1), IsEmpty());
}

TEST_F(SysfsTree, ABridgeAboveTheNicThatTrainedNarrowIsALimitAndDegraded) {
    for (const auto& hop : {rootPort, upstream}) train(hop, "16.0 GT/s PCIe", "4");
    EXPECT_THAT(warnings(), ElementsAre("pcie-limit on n1", "link-degraded on n1"));
}

TEST_F(SysfsTree, AFastCardInAnOlderSlotThatCarriesItsPortIsNoFault) {
    train(downstream, "8.0 GT/s PCIe", "16", "8.0 GT/s PCIe");
    train(nic, "8.0 GT/s PCIe", "16");
    EXPECT_THAT(warnings(), IsEmpty());
    write(port, {{"rate", "200 Gb/sec (4X HDR)"}});
    EXPECT_THAT(warnings(), Contains("pcie-limit on n1"));
}

TEST_F(SysfsTree, AnUnknownLinkSpeedIsNoFault) {
    train(nic, "Unknown", "255");
    EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(SysfsTree, APortOnOneLaneIsDegraded) {
    write(port, {{"rate", "25 Gb/sec (1X EDR)"}});
    EXPECT_THAT(warnings(), ElementsAre("link-degraded on n1"));
}

TEST_F(SysfsTree, Fdr10CarriesItsWholeRateWhereQdrCarriesFourFifths) {
    const auto ceilingAt = [&](const std::string& rate) {
        write(port, {{"rate", rate}});
        auto run = facts::pair("verbs.write.bw");
        facts::makePreview(run);
        run.nodes[0].devices = probe().devices;
        return ceilingOf(run, run.series[0]).value().rate.gigabits();
    };
    EXPECT_DOUBLE_EQ(ceilingAt("40 Gb/sec (4X FDR10)"), 40);
    EXPECT_DOUBLE_EQ(ceilingAt("40 Gb/sec (4X QDR)"), 32);
}

TEST_F(SysfsTree, AnErrorCounterAtItsMaximumIsAWarningThoughItCannotMove) {
    write(port, {{"counters/symbol_error", "65534"}, {"counters/link_downed", "3"}});
    EXPECT_THAT(probe().devices.at(0).ports.at(0).saturatedCounters, IsEmpty());
    write(port, {{"counters/symbol_error", "65535"}, {"counters/local_link_integrity_errors", "15"}});
    EXPECT_THAT(probe().devices.at(0).ports.at(0).saturatedCounters,
                testing::UnorderedElementsAre("symbol_error", "local_link_integrity_errors"));
    auto run = facts::pair();
    run.nodes[0].devices = probe().devices;
    EXPECT_THAT(facts::findingsOf(run, "link-errors").at(0).message,
                HasSubstr("more errors than it can count"));
}

TEST_F(SysfsTree, FindsAPartitionThatWasMadeThroughNetlink) {
    const auto broadcast = [](const char* key) {
        return fmt::format("00:ff:ff:ff:ff:12:40:1b:{}:00:00:00:00:00:00:ff:ff:ff:ff", key);
    };
    write(nic + "/net/ib0", {{"ifindex", "4"}, {"iflink", "4"}, {"broadcast", broadcast("ff:ff")}});
    write("sys/class/net/ib0.8001", {{"mtu", "2044"},
                                     {"type", "32"},
                                     {"ifindex", "9"},
                                     {"iflink", "4"},
                                     {"broadcast", broadcast("80:01")}});
    const auto node = probe();
    EXPECT_EQ(node.interface("ib0.8001")->parent, "ib0");
    EXPECT_EQ(node.interface("ib0.8001")->pkey, 0x8001);
    EXPECT_EQ(node.interface("ib0")->pkey, std::nullopt);
}

TEST_F(SysfsTree, AnIwarpDeviceOfLinux61IsMatchedToItsInterfaceByMacAddress) {
    write("sys/class/infiniband/erdma_0", {{"node_type", "4: RNIC"},
                                           {"ports/1/link_layer", "Ethernet"},
                                           {"ports/1/gids/0", "0016:3e0a:0b0d:0000:0000:0000:0000:0000"}});
    write("sys/class/net/eth0", {{"mtu", "1500"}, {"address", "00:16:3e:0a:0b:0c"}});
    write("sys/class/net/eth1", {{"mtu", "1500"}, {"address", "00:16:3e:0a:0b:0d"}});
    EXPECT_EQ(probe().port({"erdma_0", 1})->netdev, "eth1");
}

TEST_F(SysfsTree, AnArmProcessorHasAModel) {
    write("proc", {{"cpuinfo", "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd4f"}});
    EXPECT_EQ(probe().cpuModel, "Arm Neoverse V2");
}

TEST(Probe, FindsPerftestOnThePathAndOsuWhereItInstallsItself) {
    const test::Scratch prefix;
    const auto osu = prefix.path() / "libexec/osu-micro-benchmarks/mpi/pt2pt";
    for (const auto& folder : {prefix.path() / "bin", osu}) create_directories(folder);
    prefix.script("bin/ib_send_lat", "");
    prefix.script((osu / "osu_bw").native(), "");
    const auto found = findReferencePrograms("/nowhere:" + (prefix.path() / "bin").native());
    ASSERT_EQ(found.size(), 2);
    EXPECT_TRUE(equivalent(prefix.path() / "bin/ib_send_lat", found.at("ib_send_lat")));
    EXPECT_TRUE(equivalent(osu / "osu_bw", found.at("osu_bw")));
}

TEST(Probe, AnEmptyRootGivesAnEmptyInventory) {
    const test::Scratch root;
    const auto node = probeNode(root.path());
    EXPECT_THAT(node.cpus, IsEmpty());
    EXPECT_EQ(node.rdma, RdmaSupport::NoDevice);
}

TEST(Probe, ThisMachineHasCpusAndLoopback) {
    const auto node = probeNode();
    EXPECT_TRUE(std::ranges::any_of(node.cpus, &Cpu::allowed));
    ASSERT_TRUE(node.interface("lo"));
    EXPECT_THAT(describe(*node.interface("lo")), HasSubstr("up · 127.0.0.1/8"));
}

TEST(Probe, ListsTheInstalledOpenMpisNamesWithSynonymsAndFrameworks) {
    const auto mpi = openmpi::probeInstallation("", true);
    EXPECT_GE(mpi.majorVersion(), 3);
    EXPECT_TRUE(mpi.has("pml", "ob1"));
    EXPECT_THAT(mpi.parameters, testing::IsSupersetOf({"btl", "btl_tcp_if_include", "mca_param_files",
                                                       "mca_base_param_files"}));
}

TEST(Probe, NamesAnotherMpiAndKnowsNone) {
    const test::Scratch prefix;
    EXPECT_EQ(openmpi::probeInstallation(prefix.path(), false).mpirun, "");
    create_directory(prefix.path() / "bin");
    prefix.script("bin/mpirun", "echo 'HYDRA build details:'; echo '    Version:      4.0.2'");
    const auto mpi = openmpi::probeInstallation(prefix.path(), false);
    EXPECT_EQ(mpi.version, "");
    EXPECT_EQ(mpi.other, "MPICH 4.0.2");
}

} // namespace
} // namespace rdmascope
