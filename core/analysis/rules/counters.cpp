// Counters of trouble that moved while a series ran.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

using CounterTest = bool (*)(std::string_view name);

bool isAmong(std::string_view name, std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
}

bool countsLoss(std::string_view name) {
    return isAmong(
        name, {"local_ack_timeout_err", "packet_seq_err", "out_of_sequence", "duplicate_request",
               "implied_nak_seq_err", "roce_adp_retrans", "req_transport_retries_exceeded",
               "port_xmit_discards", // mlx5 and InfiniBand
               "completer_retry_err", "rcvd_seq_err", "out_of_seq_request", "retry_exceeded_err", // rxe
               "to_retransmits", "seq_err_naks_rcvd", "RetransSegs", "retrans_pkts"}); // bnxt_re, irdma, efa
}

bool countsCongestion(std::string_view name) {
    return isAmong(name, {"np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "rp_cnp_ignored"}) ||
           (contains(name, "pause") && !contains(name, "duration") && !contains(name, "transition"));
}

bool countsErrors(std::string_view name) {
    return isAmong(name, {"symbol_error", "port_rcv_errors", "link_error_recovery", "link_downed",
                          "local_link_integrity_errors", "excessive_buffer_overrun_errors",
                          "rx_icrc_encapsulated", "rx_errors", "tx_errors"});
}

// "packet_seq_err +31", for the port or interface that the end used.
std::vector<std::string> movedCounters(const EndView& end, CounterTest wanted) {
    std::vector<std::string> moved;
    for (const auto* counters : {&end.interfaceCounters(), &end.portCounters()})
        for (const auto& [name, change] : *counters)
            if (change != 0 && wanted(name))
                moved.push_back(fmt::format("{} +{}", name, formatCount(change)));
    return moved;
}

struct Movement {
    std::vector<std::string> nodes;
    std::string evidence;
};

// Notes what could be checked, and returns what moved. A counter that is missing is not zero.
Movement movementOf(const SeriesView& view, RuleId id, CounterTest wanted, FindingSink& sink) {
    Movement movement;
    if (view.series.status == Status::Running || view.onOneHost()) return movement;
    for (const auto& end : view.ends) {
        if (!end.port && !end.interface) continue;
        const auto moved = movedCounters(end, wanted);
        if (!moved.empty()) {
            movement.nodes.push_back(end.name());
            movement.evidence += fmt::format("{} {}: {}. ", end.name(), end.nicName(), join(moved));
        } else if (!end.facts->countersRead) {
            sink.unchecked(id, "The counters were not read.");
        } else if (end.port ? std::ranges::any_of(end.port->counters, wanted) : wanted("rx_errors")) {
            sink.passed(id);
        } else {
            sink.unchecked(
                id, end.port ? "The port has no counter for it." : "TCP's interface has no counter for it.");
        }
    }
    if (!movement.nodes.empty()) movement.evidence += "Other jobs on the port move these counters too.";
    return movement;
}

} // namespace

void checkPacketLoss(const SeriesView& view, FindingSink& sink) {
    // The retries of a series that hung are its symptom.
    if (view.series.failure) return;
    std::uint64_t lost = 0, arrived = 0;
    for (const auto& point : view.series.points) {
        lost += point.lost;
        arrived += point.samples;
    }
    auto movement = movementOf(view, RuleId::PacketLoss, countsLoss, sink);
    if (lost == 0 && movement.nodes.empty()) return;
    sink.raise({RuleId::PacketLoss, Severity::Warning, view.nodes(), join(view.nodes())}, [&] {
        if (lost != 0)
            movement.evidence = trim(fmt::format("{} of {} messages never arrived. {}", formatCount(lost),
                                                 formatCount(lost + arrived), movement.evidence));
        return FindingText{
            fmt::format("Packets were lost {}{}.", view.where(), lost != 0 ? "" : ", and sent again"),
            movement.evidence,
            "Look at the drop and error counters of the switch ports. On RoCE, check that "
            "--tclass and the VLAN put the traffic in the lossless class.",
            rerunOf(view, "Rerun this pair alone")};
    });
}

void checkCongestion(const SeriesView& view, FindingSink& sink) {
    const auto movement = movementOf(view, RuleId::Congestion, countsCongestion, sink);
    if (movement.nodes.empty()) return;
    const bool meant = involvesLoad(view.step.purpose) || isIncast(view.run, view.step);
    sink.raise(
        {RuleId::Congestion, meant ? Severity::Info : Severity::Warning, movement.nodes,
         join(movement.nodes)},
        [&] {
            return FindingText{
                fmt::format("The fabric slowed the traffic {} with ECN marks or pauses.", view.where()),
                movement.evidence,
                "Look for other traffic on these links, or for a receiver that is slower than its port; try "
                "another --tclass.",
                rerunOf(view, "Rerun this pair alone")};
        });
}

void checkLinkErrors(const SeriesView& view, FindingSink& sink) {
    const auto movement = movementOf(view, RuleId::LinkErrors, countsErrors, sink);
    if (movement.nodes.empty()) return;
    sink.raise({RuleId::LinkErrors, Severity::Warning, movement.nodes, join(movement.nodes)}, [&] {
        return FindingText{
            fmt::format("The link of {} had errors during the run.", join(movement.nodes, " and ")),
            movement.evidence,
            "Clean or change the cable and transceivers; `perfquery` or `ethtool -S` shows whether the "
            "counts keep rising."};
    });
}

} // namespace rdmascope::rules
