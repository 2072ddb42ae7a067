#include "core/model/counternames.h"

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

bool isOneOf(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
}

} // namespace

std::span<const ByteCounter> byteCounters() {
    static constexpr auto counters = std::to_array<ByteCounter>({
        {"port_xmit_data", 4}, // InfiniBand and mlx5
        {"port_rcv_data", 4},
        {"tx_bytes", 1}, // interfaces, bnxt_re and EFA
        {"rx_bytes", 1},
        {"ip4OutOctets", 1}, // irdma
        {"ip4InOctets", 1},
        {"ip6OutOctets", 1},
        {"ip6InOctets", 1},
    });
    return counters;
}

double bytesCounted(const CounterValues& values) {
    double bytes = 0;
    for (const auto& counter : byteCounters())
        if (const auto found = values.find(std::string(counter.name)); found != values.end())
            bytes += counter.bytes * static_cast<double>(found->second);
    return bytes;
}

bool countsPackets(std::string_view name) {
    return isOneOf(name, {"sent_pkts", "rcvd_pkts", "port_xmit_packets", "port_rcv_packets"});
}

bool countsLoss(std::string_view name) {
    const bool mlx5 =
        isOneOf(name, {"local_ack_timeout_err", "packet_seq_err", "out_of_sequence", "duplicate_request",
                       "implied_nak_seq_err", "roce_adp_retrans", "req_transport_retries_exceeded"});
    const bool rxe =
        isOneOf(name, {"completer_retry_err", "rcvd_seq_err", "out_of_seq_request", "retry_exceeded_err"});
    const bool broadcom = isOneOf(name, {"to_retransmits", "seq_err_naks_rcvd"});
    const bool intelOrChelsio = name.ends_with("RetransSegs");
    return mlx5 || rxe || broadcom || intelOrChelsio || isOneOf(name, {"port_xmit_discards", "retrans_pkts"});
}

bool countsEcn(std::string_view name) {
    const bool mlx5 =
        isOneOf(name, {"np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "rp_cnp_ignored"});
    const bool broadcom = isOneOf(name, {"rx_ecn_marked_pkts", "tx_cnp_pkts", "rx_cnp_pkts"});
    const bool intel = isOneOf(name, {"RxECNMrkd", "cnpSent", "cnpHandled", "cnpIgnored"});
    return mlx5 || broadcom || intel;
}

bool countsPauses(std::string_view name) {
    if (contains(name, "duration") || contains(name, "transition")) return false;
    return contains(name, "pause") || name.ends_with("pfc_frames") || contains(name, "xoff");
}

bool countsWaiting(std::string_view name) {
    return name == "port_xmit_wait";
}

bool countsErrors(std::string_view name) {
    return isOneOf(name, {"symbol_error", "port_rcv_errors", "link_error_recovery", "link_downed",
                          "local_link_integrity_errors", "excessive_buffer_overrun_errors",
                          "rx_icrc_encapsulated", "rx_errors", "tx_errors"});
}

bool isSaturated(std::string_view name, std::uint64_t value) {
    if (isOneOf(name, {"symbol_error", "port_rcv_errors"})) return value == 0xffff;
    if (isOneOf(name, {"link_error_recovery", "link_downed"})) return value == 0xff;
    return isOneOf(name, {"local_link_integrity_errors", "excessive_buffer_overrun_errors"}) && value == 0xf;
}

} // namespace rdmascope
