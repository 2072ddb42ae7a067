#include "core/planning/openmpi/mpipath.h"

#include "core/base/subnet.h"
#include "core/base/text.h"
#include "core/planning/paths.h"
#include "core/planning/resolve.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

bool onOneHost(const NodeViews& nodes) {
    return std::ranges::all_of(nodes, [&](const Inventory* node) { return sameHost(*node, *nodes.front()); });
}

bool installationHas(const MpiInstallation& mpi, std::string_view path) {
    if (path == "ucx") return mpi.has("pml", "ucx");
    if (path == "ofi") return mpi.has("mtl", "ofi");
    return path == "auto" || path == "shm" || mpi.has("btl", path);
}

void checkPathExists(std::string_view path, const NodeViews& nodes) {
    for (const auto* node : nodes) {
        if (!installationHas(*node->mpi, path)) {
            auto offered = findSetting(key::mpiPath)->choices;
            std::erase_if(offered,
                          [&](const std::string& other) { return !installationHas(*node->mpi, other); });
            refuse(FailureKind::MpiEnvironment, node->node,
                   fmt::format("Its Open MPI {} was built without {}. It has {}.", node->mpi->version, path,
                               join(offered)),
                   "Choose one of them, or another --mpi-prefix.");
        }
        if (path == "openib" && node->rdma != RdmaSupport::Present)
            refuse(FailureKind::Unavailable, node->node, describe(node->rdma));
    }
    if (path == "shm" && !onOneHost(nodes))
        refuse(FailureKind::Usage, "", "Shared memory reaches only ranks on one host.",
               "Measure local, or one node alone.");
}

// A value of 0 is what every path but UCX has anyway.
void refuseIgnored(const Step& step, SettingNames names) {
    for (const auto& end : step.ends)
        for (const auto name : names)
            if (const auto settings = step.settingsOf(end);
                settings.has(name) && (name == key::gid || settings.text(name) != "0"))
                refuse(FailureKind::Usage, "",
                       fmt::format("MPI over {} would ignore --{}.", step.mpiPath, name),
                       "Leave it out, or use --mpi-path ucx.");
}

class Translator {
public:
    Translator(const Step& step, const NodeViews& nodes)
        : m_step(step),
          m_nodes(nodes),
          m_mpi(*nodes.front()->mpi),
          m_rdma(!step.ends.front().device.empty()),
          m_neighbours(step.settings[key::ranks] > 1 && !onOneHost(nodes)) {
        m_result.env.resize(nodes.size());
    }

    MpiParameters translate() {
        const auto& path = m_step.mpiPath;
        if (path == "ucx") ucx();
        if (path == "ofi") ofi();
        if (path == "openib") openib();
        if (path == "tcp") tcp();
        if (path == "shm") shm();
        // These bring transports of their own, and would take collectives off the chosen path.
        for (const std::string library : {"hcoll", "ucc"})
            if (path != "auto" && m_mpi.has("coll", library))
                m_result.mca["coll_" + library + "_enable"] = "0";
        if (std::ranges::any_of(m_step.ends, [](const End& end) { return end.own[key::wait] == "events"; }))
            m_result.mca["mpi_yield_when_idle"] = "1";
        for (const auto& entry : m_step.settings[key::mca]) {
            const auto [name, value] = splitAssignment(entry);
            m_result.mca[name] = value;
            for (auto& env : m_result.env) env.erase("OMPI_MCA_" + name);
        }
        eachEnd([&](const End& end, const Inventory&, Parameters& env) {
            for (const auto& entry : m_step.settingsOf(end)[key::env]) {
                const auto [name, value] = splitAssignment(entry);
                env[name] = value;
            }
        });
        return m_result;
    }

private:
    template <class Visit>
    void eachEnd(Visit visit) {
        for (std::size_t i = 0; i < m_nodes.size(); ++i) visit(m_step.ends[i], *m_nodes[i], m_result.env[i]);
    }

    // Ranks on one node may share memory, unless the test is between them.
    std::string btls(const std::string& network) const {
        return network + (network.empty() ? "self" : ",self") +
               (m_neighbours ? "," + sharedMemoryBtl(m_mpi) : "");
    }

    // osc/pt2pt rides on the PML, and so takes the same path. Open MPI 5 has osc/rdma in its place.
    std::string followingOsc() const { return m_mpi.has("osc", "pt2pt") ? "pt2pt" : "rdma"; }

    void ucx() {
        m_result.mca = {{"pml", "ucx"}, {"pml_ucx_tls", "any"}, {"pml_ucx_devices", "any"}, {"btl", "self"}};
        if (m_mpi.has("osc", "ucx")) m_result.mca["osc"] = "ucx";
        if (!m_rdma) refuseIgnored(m_step, {key::sl, key::tclass, key::pkey});
        eachEnd([&](const End& end, const Inventory& node, Parameters& env) {
            const bool software = m_rdma && node.device(end.device)->software;
            env["UCX_NET_DEVICES"] = m_rdma ? portName(end.device, end.port) : end.iface;
            env["UCX_TLS"] = std::string(!m_rdma    ? "tcp"
                                         : software ? "rc_verbs,ud_verbs"
                                                    : "ib") +
                             (m_neighbours ? ",sm,self" : ",self");
            if (software) env["UCX_UD_VERBS_ETH_DGID_CHECK"] = "n"; // or its set-up times out
            if (end.gid) env["UCX_IB_GID_INDEX"] = std::to_string(end.gid->index);
            if (!m_rdma) return;
            const auto& settings = m_step.settings;
            if (settings.has(key::sl)) env["UCX_IB_SL"] = settings.text(key::sl);
            if (settings.has(key::tclass)) env["UCX_IB_TRAFFIC_CLASS"] = settings.text(key::tclass);
            if (settings.has(key::pkey))
                env["UCX_IB_PKEY"] = fmt::format("{:#x}", partitionOf(*settings[key::pkey]));
        });
    }

    // The provider connects through rdma_cm, so the interface chooses the port and the GID.
    void ofi() {
        refuseIgnored(m_step, {key::sl, key::tclass, key::pkey});
        m_result.mca = {{"pml", "cm"},
                        {"mtl", "ofi"},
                        {"mtl_ofi_provider_include", m_rdma ? "verbs" : "tcp"},
                        {"btl", m_mpi.has("osc", "pt2pt") ? "self" : btls("ofi")},
                        {"osc", followingOsc()}};
        eachEnd([&](const End& end, const Inventory& node, Parameters& env) {
            if (end.iface.empty())
                refuse(FailureKind::Unavailable, end.node, "libfabric needs an IP interface on the port.",
                       "Use --mpi-path ucx.");
            env[m_rdma ? "FI_VERBS_IFACE" : "FI_TCP_IFACE"] = end.iface;
            // Soft-RoCE's completion queues are too short for the default.
            if (m_rdma && node.device(end.device)->software)
                env["FI_UNIVERSE_SIZE"] =
                    std::to_string(std::max<std::size_t>(4, m_nodes.size() * m_step.settings[key::ranks]));
        });
    }

    void openib() {
        refuseIgnored(m_step, {key::tclass});
        m_result.mca = {{"pml", "ob1"}, {"btl", btls("openib")}, {"osc", "rdma"}};
        if (m_mpi.majorVersion() >= 4) m_result.mca["btl_openib_allow_ib"] = "true";
        eachEnd([&](const End& end, const Inventory& node, Parameters& env) {
            env["OMPI_MCA_btl_openib_if_include"] = portName(end.device, end.port);
            if (end.gid) env["OMPI_MCA_btl_openib_gid_index"] = std::to_string(end.gid->index);
            if (node.port(end.device, end.port)->linkLayer == LinkLayer::InfiniBand) return;
            if (!node.mpi->openibHasRdmacm)
                refuse(FailureKind::MpiEnvironment, end.node,
                       "Its openib BTL was built without rdmacm, which RoCE and iWARP need.",
                       "Use --mpi-path ucx.");
            refuseIgnored(m_step, {key::sl, key::pkey});
            env["OMPI_MCA_btl_openib_ipaddr_include"] = end.address + "/32";
            m_result.mca.insert({{"btl_openib_cpc_include", "rdmacm"},
                                 {"btl_openib_receive_queues", "P,65536,256,192,128"},
                                 {"btl_openib_rroce_enable", "1"}});
        });
        if (m_step.settings.has(key::sl))
            m_result.mca["btl_openib_ib_service_level"] = m_step.settings.text(key::sl);
        if (m_step.settings.has(key::pkey)) m_result.mca["btl_openib_pkey"] = m_step.settings.text(key::pkey);
    }

    void tcp() {
        refuseIgnored(m_step, {key::sl, key::tclass, key::pkey});
        m_result.mca = {{"pml", "ob1"}, {"btl", btls("tcp")}, {"osc", followingOsc()}};
        eachEnd([](const End& end, const Inventory&, Parameters& env) {
            env["OMPI_MCA_btl_tcp_if_include"] = end.iface;
        });
    }

    void shm() {
        refuseIgnored(m_step,
                      {key::device, key::port, key::gid, key::iface, key::sl, key::tclass, key::pkey});
        m_result.mca = {{"pml", "ob1"}, {"btl", sharedMemoryBtl(m_mpi) + ",self"}, {"osc", "sm"}};
    }

    const Step& m_step;
    const NodeViews& m_nodes;
    const MpiInstallation& m_mpi;
    bool m_rdma;
    bool m_neighbours;
    MpiParameters m_result;
};

bool choosesRdma(const Settings& settings, const Inventory& node) {
    if (settings.has(key::device) || settings.has(key::port) || settings.has(key::sl) ||
        settings.has(key::pkey) || settings.has(key::tclass))
        return true;
    if (!choosesPath(settings)) return false;
    try {
        return !rdmaCandidates(node, settings).empty();
    } catch (const Error& error) {
        return node.rdma == RdmaSupport::Present && error.failure().kind != FailureKind::Unavailable;
    }
}

} // namespace

std::string sharedMemoryBtl(const MpiInstallation& mpi) {
    return mpi.majorVersion() >= 5 ? "sm" : "vader";
}

void checkMpi(const Settings& settings, const NodeViews& nodes) {
    const auto& first = *nodes.front();
    for (const auto* node : nodes) {
        if (!node->mpi) refuse(FailureKind::MpiEnvironment, node->node, "Its MPI is not known yet.");
        const auto& mpi = *node->mpi;
        if (mpi.version.empty())
            refuse(FailureKind::MpiEnvironment, node->node,
                   mpi.other.empty() ? "Open MPI's mpirun was not found."
                                     : fmt::format("Its mpirun is {}, not Open MPI.", mpi.other),
                   "Name an Open MPI with --mpi-prefix, or load one with --setup 'module load openmpi'.");
        if (mpi.majorVersion() < 3 || mpi.majorVersion() > 5)
            refuse(FailureKind::MpiEnvironment, node->node,
                   fmt::format("Its Open MPI is {}; 3.1 to 5 are supported.", mpi.version),
                   "Name another with --mpi-prefix.");
        if (mpi.version != first.mpi->version)
            refuse(FailureKind::MpiEnvironment, node->node,
                   fmt::format("Its Open MPI is {}, but {}'s is {}.", mpi.version, first.node,
                               first.mpi->version),
                   "Choose one version for all nodes with --mpi-prefix or --setup.");
    }
    const auto& known = first.mpi->parameters;
    for (const auto& entry : settings[key::mca])
        if (const auto name = splitAssignment(entry).first;
            !known.empty() && std::ranges::count(known, name) == 0)
            refuse(FailureKind::Usage, first.node,
                   fmt::format("Open MPI {} has no MCA parameter {}, and would silently ignore it.",
                               first.mpi->version, name),
                   "\"ompi_info --all\" lists the names.");
}

std::string mpiPathFor(const Step& step, const NodeViews& nodes) {
    auto path = step.settings[key::mpiPath];
    for (std::size_t i = 0; i < nodes.size() && path == "auto"; ++i) {
        const auto settings = step.settingsOf(step.ends[i]);
        const auto& mpi = *nodes[i]->mpi;
        if (choosesRdma(settings, *nodes[i]))
            path = installationHas(mpi, "ucx") ? "ucx" : installationHas(mpi, "ofi") ? "ofi" : "openib";
        else if (choosesPath(settings))
            path = "tcp";
    }
    checkPathExists(path, nodes);
    return path;
}

bool mpiUsesRdma(const Step& step, const NodeViews& nodes) {
    if (step.mpiPath != "ucx" && step.mpiPath != "ofi") return step.mpiPath == "openib";
    const auto settings = step.settingsOf(step.ends.front());
    if (choosesRdma(settings, *nodes.front())) return true;
    return !choosesPath(settings) && std::ranges::any_of(nodes, [](const Inventory* node) {
        return node->rdma == RdmaSupport::Present;
    });
}

MpiParameters mpiParametersOf(const Step& step, const NodeViews& nodes) {
    return Translator(step, nodes).translate();
}

std::optional<Failure> mpiPathRefusal(std::string_view path, const std::vector<Inventory>& nodes) {
    NodeViews views;
    for (const auto& node : nodes) views.push_back(&node);
    if (views.empty()) return std::nullopt;
    try {
        checkMpi({}, views);
        checkPathExists(path, views);
    } catch (const Error& error) {
        return error.failure();
    }
    for (const auto& node : nodes) {
        const auto isInfiniband = [](const Device& device) {
            return std::ranges::count(device.ports, LinkLayer::InfiniBand, &Port::linkLayer) != 0;
        };
        if (path == "openib" && !node.mpi->openibHasRdmacm &&
            std::ranges::none_of(node.devices, isInfiniband))
            return Failure{FailureKind::MpiEnvironment, node.node,
                           "Its openib BTL was built without rdmacm, which RoCE and iWARP need."};
    }
    return std::nullopt;
}

} // namespace rdmascope
