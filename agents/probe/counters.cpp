#include "agents/probe/ethtool.h"
#include "agents/probe/parts.h"
#include "agents/probe/probe.h"

#include "core/base/text.h"
#include "core/model/counternames.h"

#include <array>

namespace rdmascope {
namespace {

void storeCounter(CounterValues& values, const std::string& name, const std::string& text) {
    if (const auto value = parseInteger(text); value >= 0) values[name] = *value;
}

void addInterfaceCounters(const sysfs::Path& root, Counters& counters) {
    constexpr std::array<std::pair<const char*, std::size_t>, 8> columns{{{"rx_bytes", 1},
                                                                          {"rx_packets", 2},
                                                                          {"rx_errors", 3},
                                                                          {"rx_dropped", 4},
                                                                          {"tx_bytes", 9},
                                                                          {"tx_packets", 10},
                                                                          {"tx_errors", 11},
                                                                          {"tx_dropped", 12}}};
    for (const auto& line : split(sysfs::text(root / "proc/net/dev"), "\n")) {
        const auto words = split(line, ": ");
        if (words.size() != 17 || !contains(line, ":")) continue;
        auto& values = counters.interfaces[words[0]];
        for (const auto& [name, column] : columns) storeCounter(values, name, words[column]);
        if (sysfs::isLive(root) && mayCarryRoce(root / "sys/class/net" / words[0]))
            values.merge(pauseCountsOf(words[0]));
    }
}

} // namespace

std::vector<sysfs::Path> counterFiles(const sysfs::Path& port) {
    std::vector<sysfs::Path> files;
    for (const auto* kind : {"counters", "hw_counters"})
        for (const auto& name : sysfs::names(port / kind))
            if (name != "lifespan") files.push_back(port / kind / name); // how long values are cached
    return files;
}

CounterValues readLossAndPauseCounters(const PortId& port, const std::string& interface) {
    CounterValues values;
    if (!port.device.empty())
        for (const auto& file :
             counterFiles("/sys/class/infiniband/" + port.device + "/ports/" + std::to_string(port.number)))
            if (countsLoss(file.filename().string()))
                storeCounter(values, file.filename(), sysfs::text(file));
    if (interface.empty()) return values;
    const auto folder = sysfs::Path("/sys/class/net") / interface;
    if (mayCarryRoce(folder)) values.merge(pauseCountsOf(interface));
    for (const auto& entry : sysfs::names(folder))
        if (constexpr std::string_view lower = "lower_"; entry.starts_with(lower))
            for (const auto& [name, count] : readLossAndPauseCounters({}, entry.substr(lower.size())))
                values[name] += count;
    return values;
}

Counters readCounters(const std::filesystem::path& root) {
    Counters counters;
    const auto devices = root / "sys/class/infiniband";
    for (const auto& device : sysfs::names(devices))
        for (const auto& port : sysfs::names(devices / device / "ports")) {
            auto& values = counters.ports[{device, static_cast<int>(parseInteger(port).value_or(0))}];
            for (const auto& file : counterFiles(devices / device / "ports" / port))
                storeCounter(values, file.filename(), sysfs::text(file));
        }
    addInterfaceCounters(root, counters);
    return counters;
}

} // namespace rdmascope
