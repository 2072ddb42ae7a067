#include "agents/measure/movement.h"

#include "core/base/text.h"
#include "core/model/counternames.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <filesystem>
#include <fstream>

namespace rdmascope {
namespace {

// Less than these is keep-alives and other chatter.
constexpr double leastSocketBytes = 256;
constexpr double leastPortBytes = 4096;
constexpr double leastPortBytesPerSecond = 16384;

std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
        entries.push_back(entry->path());
    return entries;
}

// Retransmissions do not count: these are the bytes that arrived, at either end.
double bytesThroughSockets() {
    double bytes = 0;
    for (const auto& entry : entriesOf("/proc/self/fd")) {
        const auto descriptor = static_cast<int>(parseInteger(entry.filename().string()).value_or(-1));
        tcp_info info{};
        socklen_t length = sizeof info;
        if (getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &length) == 0)
            bytes += static_cast<double>(info.tcpi_bytes_acked + info.tcpi_bytes_received);
    }
    return bytes;
}

double counterIn(const std::filesystem::path& file) {
    double count = 0;
    std::ifstream(file) >> count;
    return count;
}

// Soft-RoCE counts only packets, which hold 1 KiB on the smallest Ethernet. siw counts nothing, but sends
// through its interface.
double bytesThroughPort(const std::filesystem::path& port) {
    double bytes = 0;
    for (const auto& counter : byteCounters())
        for (const auto* kind : {"counters", "hw_counters"})
            bytes += counter.bytes * counterIn(port / kind / counter.name);
    if (bytes > 0) return bytes;
    if (std::error_code error; exists(port / "hw_counters", error))
        return 1024 * (counterIn(port / "hw_counters/sent_pkts") + counterIn(port / "hw_counters/rcvd_pkts"));

    std::string netdev;
    std::ifstream(port / "gid_attrs/ndevs/0") >> netdev;
    const auto statistics = std::filesystem::path("/sys/class/net") / netdev / "statistics";
    return counterIn(statistics / "tx_bytes") + counterIn(statistics / "rx_bytes");
}

double bytesThroughPorts(std::string_view wantedDevice) {
    double bytes = 0;
    for (const auto& device : entriesOf("/sys/class/infiniband")) {
        if (!wantedDevice.empty() && device.filename() != wantedDevice) continue;
        for (const auto& port : entriesOf(device / "ports")) bytes += bytesThroughPort(port);
    }
    return bytes;
}

} // namespace

bool Movement::seen() {
    const Counts now{std::chrono::steady_clock::now(), bytesThroughSockets(), bytesThroughPorts(m_device)};
    if (!m_last) {
        m_last = now;
        m_portBytesAtFirst = now.portBytes;
        return false;
    }
    const Seconds waited = now.at - m_last->at;
    const bool socketsMoved = now.socketBytes - m_last->socketBytes >= leastSocketBytes;
    const bool portsMoved = now.portBytes - m_last->portBytes >=
                            std::max(leastPortBytes, leastPortBytesPerSecond * waited.count());
    const bool mayBeOurs = now.portBytes - m_portBytesAtFirst <= 2 * static_cast<double>(m_inFlight.count);
    if (!socketsMoved && !(portsMoved && mayBeOurs)) return false;
    m_last = now;
    return true;
}

} // namespace rdmascope
