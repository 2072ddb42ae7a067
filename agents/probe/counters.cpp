#include "agents/probe/parts.h"
#include "agents/probe/probe.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>

namespace rdmascope {
namespace {

void storeCounter(CounterValues& values, const std::string& name, const std::string& text) {
    if (const auto value = parseInteger(text); value >= 0) values[name] = *value;
}

// ethtool's requests are a header of 32-bit words followed by room for the answer.
class Ethtool {
public:
    explicit Ethtool(const std::string& interface) { interface.copy(m_request.ifr_name, IFNAMSIZ - 1); }

    bool ask(void* request) {
        m_request.ifr_data = static_cast<char*>(request);
        return ioctl(m_socket.get(), SIOCETHTOOL, &m_request) == 0;
    }

private:
    Descriptor m_socket{::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
    ifreq m_request{};
};

// Flow control is counted by the driver alone, under names of its own.
void addPauseCounts(const std::string& interface, CounterValues& values) {
    Ethtool ethtool(interface);
    ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
    if (!ethtool.ask(&driver) || driver.n_stats == 0) return;
    // The kernel writes as many as there are by then, which grows with the number of queues.
    const std::size_t room = 2 * std::size_t{driver.n_stats} + 4096;
    std::vector<std::uint32_t> names{ETHTOOL_GSTRINGS, ETH_SS_STATS, driver.n_stats};
    std::vector<std::uint32_t> counts{ETHTOOL_GSTATS, driver.n_stats};
    names.resize(names.size() + room * ETH_GSTRING_LEN / 4);
    counts.resize(counts.size() + room * 2);
    if (!ethtool.ask(names.data()) || !ethtool.ask(counts.data()) || names[2] != counts[1]) return;
    for (std::size_t i = 0; i < counts[1]; ++i) {
        const auto* start = reinterpret_cast<const char*>(&names[3]) + i * ETH_GSTRING_LEN;
        const std::string name(start, strnlen(start, ETH_GSTRING_LEN));
        if (contains(name, "pause")) std::memcpy(&values[name], &counts[2 + 2 * i], sizeof(std::uint64_t));
    }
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
        if (sysfs::isLive(root) && sysfs::has(root / "sys/class/net" / words[0] / "device/infiniband"))
            addPauseCounts(words[0], values);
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
