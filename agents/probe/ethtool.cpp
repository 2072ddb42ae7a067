#include "agents/probe/ethtool.h"

#include "core/base/descriptor.h"
#include "core/model/counternames.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>

namespace rdmascope {
namespace {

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

} // namespace

CounterValues pauseCountsOf(const std::string& interface) {
    Ethtool ethtool(interface);
    ethtool_drvinfo driver{.cmd = ETHTOOL_GDRVINFO};
    if (!ethtool.ask(&driver) || driver.n_stats == 0) return {};
    // The kernel writes as many as there are by then, which grows with the number of queues.
    const std::size_t room = 2 * std::size_t{driver.n_stats} + 4096;
    std::vector<std::uint32_t> names{ETHTOOL_GSTRINGS, ETH_SS_STATS, driver.n_stats};
    std::vector<std::uint32_t> counts{ETHTOOL_GSTATS, driver.n_stats};
    names.resize(names.size() + room * ETH_GSTRING_LEN / 4);
    counts.resize(counts.size() + room * 2);
    if (!ethtool.ask(names.data()) || !ethtool.ask(counts.data()) || names[2] != counts[1]) return {};

    CounterValues values;
    for (std::size_t i = 0; i < counts[1]; ++i) {
        const auto* start = reinterpret_cast<const char*>(&names[3]) + i * ETH_GSTRING_LEN;
        const std::string name(start, strnlen(start, ETH_GSTRING_LEN));
        if (countsPauses(name)) std::memcpy(&values[name], &counts[2 + 2 * i], sizeof(std::uint64_t));
    }
    return values;
}

bool hasGlobalPause(const std::string& interface) {
    ethtool_pauseparam pause{.cmd = ETHTOOL_GPAUSEPARAM};
    return Ethtool(interface).ask(&pause) && pause.rx_pause != 0 && pause.tx_pause != 0;
}

} // namespace rdmascope
