#include "core/analysis/path.h"

#include "core/analysis/figures.h"
#include "core/analysis/pcie.h"
#include "core/analysis/seriesview.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

std::string askedTransport(const Step& step) {
    const auto* test = findTest(step.test);
    if (!test) return {};
    if (test->family == Family::Tcp) return "TCP";
    static const std::map<std::string, std::string> names{{"rc", "RC"},
                                                          {"uc", "UC"},
                                                          {"ud", "UD"},
                                                          {"ucx", "UCX"},
                                                          {"ofi", "OFI"},
                                                          {"openib", "openib"},
                                                          {"tcp", "MPI over TCP"},
                                                          {"shm", "shared memory"}};
    const auto found = names.find(test->family == Family::Verbs ? step.settings[key::qp] : step.mpiPath);
    return found == names.end() ? "MPI's own choice" : found->second;
}

std::string onNic(const std::string& transport, const std::string& nic) {
    return nic.empty() ? transport : fmt::format("{} on {}", transport, nic);
}

std::string observedWords(const ObservedPath& path) {
    const auto how = path.detail.empty() ? std::string(transportName(path.transport)) : path.detail;
    if (path.transport == Transport::SharedMemory) return how + " (shared memory)";
    if (path.carriers.size() > 1) return onNic(how, join(path.carriers, " + "));
    return onNic(how, path.transport == Transport::Rdma ? path.device : path.netdev);
}

std::optional<Rate> portDataRate(const Port& port) {
    if (!port.rate || port.linkLayer != LinkLayer::InfiniBand || !port.width) return port.rate;
    // Up to FDR the rate is that of the signal; from EDR on it is that of the data.
    // FDR10 is the exception: its 10 Gb/s a lane are what 64b/66b leaves of 10.3125.
    if (port.speed == "FDR10") return port.rate;
    const double lane = port.rate->gigabits() / *port.width;
    const double code = lane <= 10 ? 8.0 / 10 : lane < 15 ? 14.0625 / 14 * 64 / 66 : 1;
    return Rate{port.rate->bytesPerSecond * code};
}

std::optional<Ceiling> ceilingOfNic(const Side& side) {
    const auto wire = wireRate(side);
    if (!wire) return std::nullopt;
    if (const auto* hop = narrowestHop(*side.attachment()); hop && presentLink(*hop)->rate() < *wire)
        return Ceiling{presentLink(*hop)->rate(), side.name(), presentLink(*hop)->name()};
    return Ceiling{*wire, side.name(), side.nicName()};
}

// Striped over several ports, an end carries their sum.
std::optional<Ceiling> ceilingOfSide(const Side& side) {
    if (side.path.carriers.size() < 2 || !side.node) return ceilingOfNic(side);
    Ceiling sum{.node = side.name(), .hop = join(side.path.carriers, " + ")};
    for (const auto& carrier : side.path.carriers) {
        Side rail{.end = side.end, .interface = side.node->interface(carrier)};
        for (const auto& device : side.node->devices)
            for (const auto& port : device.ports)
                if (portName(device.name, port.number) == carrier)
                    rail = {.end = side.end, .device = &device, .port = &port};
        const auto one = ceilingOfNic(rail);
        if (!one) return std::nullopt;
        sum.rate.bytesPerSecond += one->rate.bytesPerSecond;
    }
    return sum;
}

} // namespace

// A rank's own variable goes before mpirun's --mca, and both before the site's files.
std::optional<std::string> mcaValue(const Run& run, const Series& series, const std::string& parameter) {
    for (const auto& name : {"OMPI_MCA_" + parameter, parameter})
        if (series.mpiParameters.contains(name)) return series.mpiParameters.at(name);
    const auto* node = run.inventory(series.step.from(), series.step.variant);
    if (node && node->mpi && node->mpi->siteParameters.contains(parameter))
        return node->mpi->siteParameters.at(parameter);
    return std::nullopt;
}

ObservedPath observedPath(const Run& run, const Series& series) {
    const SeriesView view(run, series);
    return view.sides.empty() ? ObservedPath{} : view.sides[0].path;
}

std::string describeAsked(const Series& series) {
    if (series.step.ends.empty()) return "not recorded";
    const auto& end = series.step.ends[0];
    auto text = onNic(askedTransport(series.step), end.device.empty() ? end.iface : end.device);
    if (end.gid && end.gid->vlan) text += fmt::format(", VLAN {}", *end.gid->vlan);
    const auto& settings = series.step.settings;
    const auto* test = findTest(series.step.test);
    if (settings.has(key::sl) && test && settings.hasEffect(key::sl, *test))
        text += ", SL " + settings.text(key::sl);
    if (settings.has(key::tclass)) text += ", traffic class " + settings.text(key::tclass);
    return text;
}

std::string describeObserved(const Run& run, const Series& series) {
    if (series.step.ends.empty()) return "not recorded";
    const auto path = observedPath(run, series);
    if (path.transport == Transport::Unknown) {
        if (series.status <= Status::Running) return "nothing yet";
        return path.detail.empty() ? "nothing" : path.detail + ", over a transport that it did not name";
    }
    auto text = observedWords(path);
    const auto& granted = series.facts[0].granted;
    if (const auto vlan = granted.find("vlan"); vlan != granted.end() && !vlan->second.empty())
        text += ", VLAN " + vlan->second;
    if (path.transport == Transport::SharedMemory)
        return text + (path.confirmed ? ", and no port carried it" : "");
    if (path.confirmed)
        return text + fmt::format(", confirmed by {} counters", path.carriers.size() > 1 ? "their" : "its");
    if (!path.carriers.empty()) return text + ", by the counters alone";
    return text + (series.status == Status::Running ? "" : ", not confirmed by counters");
}

std::string seriesLabel(const Run& run, const Series& series) {
    const auto& step = series.step;
    std::vector parts{step.test};
    if (step.ends.empty()) {
        parts.push_back(series.tool);
    } else {
        const bool manyNodes = run.nodes.size() > 2 || run.plan.nodes.size() > 2;
        if (manyNodes && step.ends.size() == 2) parts.push_back(describeEnds(step));
        const auto path = observedPath(run, series);
        parts.push_back(path.transport == Transport::Unknown ? "asked: " + describeAsked(series)
                                                             : observedWords(path));
    }
    parts.push_back(describe(step.variant));
    constexpr std::array purposes{"", "alone", "under load", "the load"};
    parts.emplace_back(purposes.at(static_cast<std::size_t>(step.purpose)));
    std::erase(parts, "");
    return join(parts, " · ");
}

std::optional<Rate> wireRate(const Side& side) {
    if (side.isSoftware()) return std::nullopt;
    return side.port ? portDataRate(*side.port) : side.interface ? side.interface->rate : std::nullopt;
}

std::optional<Ceiling> ceilingOf(const SeriesView& view) {
    if (view.onOneHost()) return std::nullopt;
    std::optional<Ceiling> lowest;
    for (const auto& side : view.sides) {
        const auto own = ceilingOfSide(side);
        if (!own) return std::nullopt;
        if (!lowest || own->rate < lowest->rate) lowest = own;
    }
    if (lowest && view.step.definition == Definition::BothWays) lowest->rate.bytesPerSecond *= 2;
    return lowest;
}

std::optional<Ceiling> ceilingOf(const Run& run, const Series& series) {
    return ceilingOf(SeriesView(run, series));
}

std::vector<SizeLimit> sizeLimitsOf(const Run& run, const Series& series) {
    std::vector<SizeLimit> limits;
    if (series.facts.empty()) return limits;
    const auto& granted = series.facts[0].granted;
    for (const auto& [key, name] :
         {std::pair{"inline", "inline limit"}, {"mtu", "MTU"}, {"mss", "segment size"}})
        if (const auto found = granted.find(key); found != granted.end())
            if (const auto size = parseBytes(found->second); size > Bytes{0}) limits.push_back({*size, name});
    if (const auto btl = granted.find("btl"); btl != granted.end())
        for (const auto& [component, usual] :
             {std::pair{"tcp", "64K"}, {"openib", "12K"}, {"vader", "4K"}, {"sm", "4K"}}) {
            if (std::ranges::count(split(btl->second), component) == 0) continue;
            const auto parameter = fmt::format("btl_{}_eager_limit", component);
            if (const auto size = parseBytes(mcaValue(run, series, parameter).value_or(usual)))
                limits.push_back({*size, "eager limit", parameter});
            break;
        }
    std::ranges::sort(limits, {}, &SizeLimit::bytes);
    return limits;
}

} // namespace rdmascope
