#include "core/compare/differences.h"

#include "core/analysis/seriesview.h"
#include "core/base/text.h"
#include "core/compare/statistics.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

using FactName = std::pair<Aspect, std::string>;

std::string sortedList(std::vector<std::string> words) {
    std::ranges::sort(words);
    return join(words, " ");
}

// Each fact's values, over all the ends and series of a side.
class Facts {
public:
    explicit Facts(const ComparedSide& side) {
        for (const auto& setUp : setUpsOf(side)) addSetUp(setUp);
        const NodeIndex known(*side.run);
        std::set<const Inventory*> nodes;
        for (const auto index : side.series) {
            const auto& series = side.seriesAt(index);
            addSeries(*side.run, series);
            for (const auto& end : series.step.ends) nodes.insert(known.find(end.node, series.step.variant));
        }
        for (const auto* node : nodes)
            if (node) addNode(*node);
        if (!side.imported()) add(Aspect::Software, "tool", "rdmascope " + side.run->version);
    }

    std::map<FactName, std::set<std::string>> values;
    std::vector<double> megahertz;

private:
    void add(Aspect aspect, const std::string& name, const std::string& value) {
        if (!value.empty()) values[{aspect, name}].insert(value);
    }

    void addSetUp(const Variant& setUp) {
        add(Aspect::Setting, "nodes", join(setUp.nodes));
        for (const auto& spec : settingTable())
            if (!setUp.settings.has(spec.name))
                add(Aspect::Setting, std::string(spec.name), std::string(spec.fallback));
        for (const auto& [name, value] : flattened(setUp.settings))
            add(Aspect::Setting, name, value.empty() ? "(empty)" : value);
        for (const auto& [node, settings] : setUp.perNode)
            for (const auto& [name, value] : flattened(settings))
                add(Aspect::Setting, fmt::format("{} on {}", name, node), value);
    }

    void addGranted(const std::string& name, const std::string& value) {
        constexpr std::array mpiNames{"library",  "pml",    "mtl",        "btl",  "osc",
                                      "provider", "domain", "interfaces", "lanes"};
        if (std::ranges::count(mpiNames, name) != 0)
            add(Aspect::Mpi, "MPI " + name, value);
        else if (name == "kernel")
            add(Aspect::Software, name, value);
        else
            add(Aspect::Path, "observed " + name, value);
    }

    void addSeries(const Run& run, const Series& series) {
        const auto path = observedPath(run, series);
        if (path.transport != Transport::Unknown)
            add(Aspect::Path, "observed transport", std::string(nameOf(path.transport)));
        add(Aspect::Path, "observed device", path.device);
        const bool striped = path.transport == Transport::Tcp && path.carriers.size() > 1;
        add(Aspect::Path, "observed netdev", striped ? join(path.carriers, " + ") : path.netdev);
        add(Aspect::Software, "tool", series.tool);
        if (!series.tool.empty()) add(Aspect::Setting, "command", series.launchCommand);
        for (const auto& [name, value] : series.toolSettings) addGranted(name, value);
        for (const auto& [name, value] : series.mpiParameters)
            add(Aspect::Mpi, "MPI parameter " + name, value);
        for (const auto& facts : series.facts) {
            for (const auto& [name, value] : facts.granted) addGranted(name, value);
            for (const auto& process : facts.processes) {
                add(Aspect::Placement, "CPUs", describeCpus(process.cpus));
                if (process.numa)
                    add(Aspect::Placement, "NUMA node of the process", std::to_string(*process.numa));
                if (process.megahertzAfter) megahertz.push_back(*process.megahertzAfter);
            }
        }
        for (const auto& end : series.step.ends)
            if (const auto* node = run.inventory(end.node, series.step.variant)) addAdapter(*node, end);
    }

    void addAdapter(const Inventory& node, const End& end) {
        const auto* device = node.device(end.device);
        const auto* interface = node.interface(end.iface);
        if (interface) add(Aspect::Path, "interface MTU", std::to_string(interface->mtu));
        if (interface && interface->rate && !interface->software)
            add(Aspect::Hardware, "link rate", formatRate(*interface->rate));
        if (const auto* port = node.port(end.device, end.port); port && device) {
            if (port->mtu != 0) add(Aspect::Path, "port MTU", std::to_string(port->mtu));
            if (port->rate && !device->software) add(Aspect::Hardware, "link rate", formatRate(*port->rate));
            add(Aspect::Hardware, "adapter", device->model);
            add(Aspect::Software, "driver", device->driver);
            add(Aspect::Software, "firmware", device->firmware);
        }
        if (!device && !interface) return;
        const auto& attachment = device ? device->attachment : interface->attachment;
        if (attachment.numa)
            add(Aspect::Placement, "NUMA node of the adapter", std::to_string(*attachment.numa));
        if (!attachment.pci.empty())
            if (const auto& hop = attachment.pci.back(); hop.gigatransfers && hop.width)
                add(Aspect::Hardware, "PCIe link",
                    fmt::format("{} GT/s x{}", *hop.gigatransfers, *hop.width));
    }

    void addNode(const Inventory& node) {
        add(Aspect::Software, "kernel", node.kernel);
        add(Aspect::Software, "system", node.system);
        add(Aspect::Software, "verbs library", node.verbsVersion);
        add(Aspect::Software, "locked-memory limit", node.memlock ? formatBytes(*node.memlock) : "unlimited");
        add(Aspect::Software, "clock source", node.clock.kernelSource);
        add(Aspect::Software, "timer", node.clock.cycleCounter ? "cycle counter" : "clock_gettime");
        add(Aspect::Hardware, "CPU model", node.cpuModel);
        add(Aspect::Hardware, "CPU governor", node.governor);
        if (!node.mpi) return;
        add(Aspect::Mpi, "Open MPI version", node.mpi->version);
        add(Aspect::Mpi, "mpirun", node.mpi->mpirun);
        add(Aspect::Mpi, "UCX version", node.mpi->ucxVersion);
        for (const auto& [name, value] : node.mpi->siteParameters)
            add(Aspect::Mpi, "MPI site parameter " + name, value);
        // Only these frameworks carry messages. The others, some forty, launch the job or serve files.
        for (const std::string framework : {"pml", "mtl", "btl", "osc", "coll", "smsc"})
            if (const auto found = node.mpi->components.find(framework); found != node.mpi->components.end())
                add(Aspect::Mpi, "installed " + framework + " components", sortedList(found->second));
    }
};

std::string listed(const std::set<std::string>& values) {
    constexpr std::ptrdiff_t most = 6;
    if (std::ssize(values) <= most) return join({values.begin(), values.end()});
    return fmt::format("{} and {} more", join({values.begin(), std::next(values.begin(), most)}),
                       values.size() - most);
}

bool usedMpi(const ComparedSide& side) {
    return std::ranges::any_of(
        side.series, [&](std::size_t index) { return side.seriesAt(index).step.test.starts_with("mpi."); });
}

// The absence of a setting or of an MPI component is a fact. That of anything else means that it is not
// known.
std::optional<std::string> absentValue(const ComparedSide& side, const FactName& name) {
    if (side.imported()) return std::nullopt;
    if (name.first == Aspect::Setting && name.second != "command") return "default";
    return name.first == Aspect::Mpi && usedMpi(side) ? std::optional("none") : std::nullopt;
}

// A clock's speed wanders, so only a clear step counts.
std::optional<Difference> clockDifference(const std::vector<Facts>& all) {
    Difference difference{Aspect::Hardware, "CPU clock"};
    std::vector<double> speeds;
    for (const auto& facts : all) {
        if (!facts.megahertz.empty()) speeds.push_back(medianOf(facts.megahertz));
        difference.values.push_back(
            facts.megahertz.empty() ? "unknown" : fmt::format("{:.1f} GHz", speeds.back() / 1000));
    }
    if (speeds.empty() || std::ranges::max(speeds) < std::ranges::min(speeds) * 1.1) return std::nullopt;
    return difference;
}

} // namespace

std::map<std::string, std::string> flattened(const Settings& settings) {
    std::map<std::string, std::string> flat;
    for (const auto& [name, entries] : settings.values()) {
        if (name != key::mca && name != key::env) {
            flat[name] = settings.text(name);
            continue;
        }
        for (const auto& entry : entries) {
            const auto [key, value] = splitAssignment(entry);
            flat[fmt::format("{} {}", name, key)] = value;
        }
    }
    return flat;
}

std::vector<Difference> differencesOf(const std::vector<ComparedSide>& sides) {
    const std::vector<Facts> all(sides.begin(), sides.end());
    const bool anyMpi = std::ranges::any_of(sides, usedMpi);
    std::set<FactName> names;
    for (const auto& facts : all)
        for (const auto& [name, values] : facts.values)
            if (anyMpi || name.first != Aspect::Mpi) names.insert(name);
    std::vector<Difference> differences;
    for (const auto& name : names) {
        Difference difference{name.first, name.second};
        std::set<std::set<std::string>> known;
        for (std::size_t index = 0; index < sides.size(); ++index) {
            std::set<std::string> values;
            if (const auto found = all[index].values.find(name); found != all[index].values.end())
                values = found->second;
            else if (const auto absent = absentValue(sides[index], name))
                values = {*absent};
            difference.values.push_back(values.empty() ? "unknown" : listed(values));
            if (!values.empty()) known.insert(std::move(values));
        }
        if (known.size() > 1) differences.push_back(std::move(difference));
    }
    if (auto clock = clockDifference(all)) differences.push_back(std::move(*clock));
    std::ranges::stable_sort(differences, {}, &Difference::aspect);
    return differences;
}

} // namespace rdmascope
