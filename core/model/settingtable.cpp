// The rows of the table of settings.
#include "core/model/settings.h"

#include "core/base/text.h"
#include "core/model/settingconditions.h"
#include "core/model/values.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

template <auto Parse>
Result<std::string> parsesWith(std::string_view text) {
    return Parse(text).map([&](const auto&) { return std::string(text); });
}

Result<std::string> checkGid(std::string_view text) {
    return parsesWith<parseGidChoice>(lowerCase(text));
}

Result<std::string> checkTests(std::string_view text) {
    std::vector<std::string> names;
    for (const auto& name : split(lowerCase(text), ",; ")) {
        if (!findTest(name)) {
            std::vector<std::string> known;
            for (const auto& test : testCatalogue()) known.emplace_back(test.name);
            return fail(FailureKind::Usage, fmt::format("There is no test \"{}\".", name),
                        fmt::format("Choose from {}.", join(known)));
        }
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    if (names.empty()) return fail(FailureKind::Usage, "No test is named.");
    return join(names, ",");
}

Result<std::string> checkCpu(std::string_view text) {
    const auto lower = lowerCase(text);
    if (lower == "near" || lower == "far" || lower == "none") return lower;
    if (const auto cpu = parseInteger(text); cpu && *cpu >= 0 && *cpu < 65536) return std::to_string(*cpu);
    return fail(FailureKind::Usage, fmt::format("\"{}\" is not near, far, none or a CPU number.", text));
}

Result<std::string> checkAssignment(std::string_view text) {
    const auto key = lowerCase(splitAssignment(text).first);
    if (contains(text, "=") && !key.empty() && !parseInteger(key.substr(0, 1)) &&
        key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos)
        return std::string(text);
    return fail(FailureKind::Usage, fmt::format("\"{}\" is not NAME=VALUE.", text));
}

std::vector<SettingSpec> makeSettingTable() {
    using enum SettingType;
    using enum SettingSpec::Trait;
    using Words = std::string_view;
    const auto text = [](TextKey name, Words group, unsigned traits, Words fallback, Words help,
                         decltype(SettingSpec::check) check = nullptr) {
        return SettingSpec{name, group, Text, traits, fallback, help, {}, 0, 0, check};
    };
    const auto list = [](ListKey name, Words group, unsigned traits, Words help,
                         decltype(SettingSpec::check) check) {
        return SettingSpec{name, group, List, traits, "", help, {}, 0, 0, check};
    };
    const auto flag = [](FlagKey name, Words group, unsigned traits, Words fallback, Words help) {
        return SettingSpec{name, group, Flag, traits, fallback, help};
    };
    const auto choice = [](TextKey name, Words group, unsigned traits, Words fallback, Words choices,
                           Words help) {
        return SettingSpec{name, group, Choice, traits, fallback, help, split(choices)};
    };
    const auto integer = [](Words name, Words group, unsigned traits, Words fallback, double least,
                            double most, Words help) {
        return SettingSpec{name, group, Integer, traits, fallback, help, {}, least, most};
    };
    const auto duration = [](DurationKey name, Words group, Words fallback, double least, double most,
                             Words help) {
        return SettingSpec{name, group, Duration, ForAll, fallback, help, {}, least, most};
    };
    const auto with = [](SettingCondition condition, SettingSpec spec) {
        spec.condition = condition;
        return spec;
    };
    const Words sweep = "Sweep", path = "Path", verbs = "Verbs", mpi = "MPI", cluster = "Cluster",
                site = "Site";
    return {
        text(key::test, sweep, ForAll | OfTests, "",
             "Tests, separated by commas. Default: verbs.send.lat,verbs.write.bw where all nodes have RDMA, "
             "else tcp.lat,tcp.bw; on local, TCP and MPI",
             checkTests),
        with(needs::payload,
             text(key::sizes, sweep, ForAll, "",
                  "Message sizes: 8,4K, or a range in powers of two. Default: 1..4M, or as far as the test "
                  "allows; 1..1M for collectives; "
                  "with many pairs, 8 for latency and 1M for bandwidth",
                  parsesWith<parseSizes>)),
        with(needs::noIterations,
             duration(key::time, sweep, "", 0.001, 604800,
                      "Seconds for each series. Default: 2; with many pairs in turn, 0.2")),
        integer(key::iters, sweep, ForAll, "", 1, 2e9,
                "Exactly this many timed round trips or messages for each size"),
        duration(key::timeout, sweep, "5", 0.1, 3600, "Seconds without progress before a size is given up"),
        with(needs::bandwidthTest, integer(key::window, sweep, ForVerbs | ForMpi, "", 1, 8192,
                                           "Messages in flight, for each queue pair. Default: 128 for verbs, "
                                           "64 for MPI, and fewer where "
                                           "the path needs over 0.25 s for them")),
        flag(key::verify, sweep, ForVerbs | ForTcp, "off",
             "Check every byte that arrives; the check is part of the time"),
        flag(key::diagnose, sweep, ForAll | WholeRun, "on",
             "After a hang, try other GID pairs, sizes and transports to find its cause"),
        integer(key::rounds, sweep, ForAll | WholeRun | OfTests, "", 1, 100,
                "How often each series starts on a fresh connection. Default: 1; 6 with variants"),
        list(key::require, sweep, ForAll | WholeRun, "A pass mark: median<2us, p99<5us, bw>90% or bw>190Gb/s",
             parsesWith<parseRequirement>),

        text(key::device, path, ForAll | PerNode, "",
             "RDMA device, or all for every rail. Default: the fastest active one that reaches the peer"),
        integer(key::port, path, ForAll | PerNode, "", 1, 255, "Port of the RDMA device"),
        text(key::gid, path, ForAll | PerNode, "",
             "GID: an index, a subnet (10.1.0.0/16) or vlan:100. TCP uses its address. Default: RoCE v2 on a "
             "subnet that both ends share; none on InfiniBand",
             checkGid),
        text(key::iface, path, ForAll | PerNode, "",
             "Network interface. Default: that of the chosen port or GID, else the fastest that shares a "
             "subnet "
             "with the peer"),
        integer(key::sl, path, ForVerbs | ForMpi, "", 0, 15, "Service level. Default: 0"),
        integer(
            key::tclass, path, ForAll, "", 0, 255,
            "Traffic class, or TCP's TOS: the whole byte, four times the DSCP. Default: the transport's own"),
        text(key::cpu, path, ForAll | PerNode, "near",
             "Binding: near the NIC, far from it, none, or a CPU number", checkCpu),
        with(needs::polling, choice(key::wait, path, ForVerbs | ForTcp, "poll", "poll events",
                                    "Busy polling, or sleeping until an event")),
        with(needs::payload, integer(key::memoryNode, path, ForAll | PerNode, "", 0, 1023,
                                     "NUMA node of the buffers. Default: that of the measuring CPU")),
        with(needs::payload,
             flag(key::hugePages, path, ForAll | PerNode, "off", "Put the buffers in reserved huge pages")),

        choice(key::qp, verbs, ForVerbs | OfTests, "rc", "rc uc ud", "Queue pair type"),
        choice(key::connect, verbs, ForVerbs, "", "manual cm",
               "Connect by hand, or through librdmacm. Default: manual; cm on iWARP"),
        choice(key::mtu, verbs, ForVerbs, "", "256 512 1024 2048 4096",
               "Path MTU in bytes. Default: the smaller of the two ports'"),
        integer(key::pkey, verbs, ForVerbs | ForMpi, "", 1, 0xffff,
                "Partition key, such as 0x8001. Default: that of the chosen IPoIB interface, else the first "
                "that the ports can share"),
        with(needs::bandwidthTest, integer(key::qps, verbs, ForVerbs | OfTests, "1", 1, 256,
                                           "Queue pairs that share a bandwidth test")),
        with(needs::sendOrWrite,
             integer(
                 key::inlineSize, verbs, ForVerbs | OfTests, "", 0, 4096,
                 "Largest message sent inline. Default: perftest's for latency, as the device allows; 0 for "
                 "bandwidth")),
        with(needs::bandwidthTest,
             integer(
                 key::cqMod, verbs, ForVerbs | OfTests, "", 1, 1024,
                 "Ask for a completion every this many messages. Default: half the window, and at most 1 MiB "
                 "apart")),
        with(needs::bandwidthTest, integer(key::postList, verbs, ForVerbs | OfTests, "1", 1, 1024,
                                           "Work requests handed over in one call")),
        with(needs::receiveQueue,
             flag(key::srq, verbs, ForVerbs | OfTests, "off", "Receive through a shared receive queue")),
        with(needs::optionalImmediate, flag(key::immediate, verbs, ForVerbs | OfTests, "off",
                                            "Write with immediate data; UC writes always do")),
        with(needs::atomicTest, choice(key::atomic, verbs, ForVerbs | OfTests, "fetch-add",
                                       "fetch-add compare-swap", "The atomic operation")),
        // These two affect UC and UD tests too, whose control queue pair is RC.
        integer(key::qpTimeout, verbs, ForVerbs, "18", 0, 31,
                "ACK timeout: 4.096 µs times two to this power"),
        integer(key::retries, verbs, ForVerbs, "7", 0, 7, "Retransmissions before a completion error"),
        choice(key::relaxedOrdering, verbs, ForVerbs | OfTests, "", "on off",
               "Register the buffers with PCIe relaxed ordering. Default: on for bandwidth, as in perftest; "
               "off for latency"),

        choice(
            key::mpiPath, mpi, ForMpi | OfTests, "auto", "auto ucx ofi openib tcp shm",
            "MPI's transport. With no port, GID or interface chosen, auto leaves the site's defaults alone"),
        with(needs::oneSidedTest, choice(key::sync, mpi, ForMpi | OfTests, "flush", "flush fence pscw",
                                         "Synchronisation of put and get")),
        integer(key::ranks, mpi, ForMpi, "1", 1, 1024,
                "Ranks on each node: several pairs at once, or a larger collective"),
        text(key::mpiPrefix, mpi, ForMpi | OfSite | PerNode | RunsCode, "",
             "Folder of the Open MPI installation. Default: that of mpirun on PATH"),
        list(key::mca, mpi, ForMpi | RunsCode, "An MCA parameter, as NAME=VALUE", checkAssignment),

        with(needs::pairTest,
             choice(key::pairs, cluster, ForAll | WholeRun, "", "first all ring one-to-all incast",
                    "Which nodes talk. Default: first with two nodes, all with more")),
        with(needs::disjointPairs,
             integer(key::parallel, cluster, ForAll | WholeRun, "8", 1, 2048, "Most pairs that run at once")),
        with(needs::pairLatencyTest,
             flag(key::load, cluster, ForAll | WholeRun, "off",
                  "Measure each latency again beside bulk traffic between the same ports")),

        list(key::env, site, ForAll | OfSite | PerNode | RunsCode,
             "A variable for every measuring process and rank, as NAME=VALUE", checkAssignment),
        text(key::setup, site, ForAll | OfSite | PerNode | RunsCode, "",
             "Commands that a login bash runs before each of them, such as: module load openmpi"),
        with(needs::remoteNode,
             choice(key::launcher, site, ForAll | OfSite | WholeRun | RunsCode, "libssh", "libssh ssh slurm",
                    "How agents are started: built-in SSH, the system's OpenSSH, or srun")),
        with(needs::remoteNode,
             text(key::jump, site, ForAll | OfSite | WholeRun, "",
                  "Jump host, as for ssh -J; with Slurm, the login node. Default: as ~/.ssh/config says")),
        with(needs::slurm, integer(key::slurmJob, site, ForAll | OfSite | WholeRun, "", 1, 2e9,
                                   "Job to run in. Default: the surrounding job, else a new allocation that "
                                   "is released afterwards")),
        with(needs::newAllocation,
             text(key::slurmOptions, site, ForAll | OfSite | WholeRun | RunsCode, "",
                  "Options for a new allocation, such as: --partition=debug --time=30")),
    };
}

} // namespace

std::span<const SettingSpec> settingTable() {
    static const auto table = makeSettingTable();
    return table;
}

} // namespace rdmascope
