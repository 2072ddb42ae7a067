// A step: one test between given ends, with every choice made. It is what was asked, not what was observed.
#pragma once

#include "core/model/inventory.h"
#include "core/model/plan.h"

namespace rdmascope {

struct End {
    std::string node;
    std::string device; // empty for TCP, and where MPI chooses
    int port = 0;
    std::optional<Gid> gid;
    std::string iface;                          // the interface that carries `address`
    std::string address;                        // for TCP and rdma_cm
    std::vector<int> cpus;                      // one for each process on this end; empty when unbound
    Settings own;                               // this node's settings, where they differ from the step's
    std::map<std::string, std::string> reasons; // for each automatic choice, by setting name
};

// Why a step is in the run.
enum class Purpose {
    Measure,
    Retest,    // a suspect pair of a matrix, measured again alone
    UnderLoad, // a latency test beside bulk traffic; its idle twin is a Measure step
    Load,      // that bulk traffic
};

constexpr auto namesOf(Purpose) {
    return std::array{"measure", "retest", "under-load", "load"};
}

struct Step {
    std::string test; // a catalogue name; another tool's test keeps its own where we have no equal
    Definition definition = Definition::HalfRoundTrip;
    Purpose purpose = Purpose::Measure;
    VariantLabel variant;
    std::vector<End> ends; // from and to; every node of a collective; none for another tool's file
    Settings settings;     // those that someone chose
    std::vector<Bytes> sizes;
    Seconds budget{};
    std::string mpiPath; // what MPI is held to: ucx, ofi, openib, tcp or shm; auto where the site decides
    int mtu = 0;         // verbs: the path MTU to use

    bool isLatency() const { return definition != Definition::OneWay && definition != Definition::BothWays; }
    // Without it, some processors' PCIe roots hold a stream to a fraction of the link.
    bool relaxesOrdering() const {
        return settings.has(key::relaxedOrdering) ? settings[key::relaxedOrdering] == "on" : !isLatency();
    }
    std::string from() const { return ends.empty() ? "" : ends.front().node; }
    std::string to() const { return ends.empty() ? "" : ends.back().node; }
    Settings settingsOf(const End& end) const { return settings.with(end.own); }
};

// The perftest, qperf or OSU command that measures the same; empty where there is none.
std::string peerCommand(const Step& step);

} // namespace rdmascope
