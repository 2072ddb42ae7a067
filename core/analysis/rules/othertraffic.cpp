// Whether a port carried much more than we sent. Its counters also hold our warm-up, headers and
// acknowledgements, which are not recorded, so each is taken at the most that it can be.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"
#include "core/model/counternames.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

// What is said of warm-ups here follows agents/measure/sweep.cpp.
constexpr double safetyFactor = 1.25;
constexpr double headersOfAPacket = 160; // its own, and those of its acknowledgement
constexpr double smallestPacket = 1024;
constexpr double warmUpShare = 0.1;
constexpr double shortVisit = 0.8; // of a whole one; a first visit that is shorter counts as warm-up
constexpr double overshootOfASize = 1U << 20U; // a warm-up that was paced by a shaper's burst
constexpr double reportOfAPass = 16U << 10U;   // over SSH, which may share the interface
constexpr Seconds countedWarmUp{0.003};        // of each pass, with --iters

// A ping-pong is a message each way. MPI adds envelopes, handshakes and synchronisation.
double wireBytesOfASample(const SeriesView& view, Bytes size) {
    const double packet = view.step.mtu != 0 ? view.step.mtu : smallestPacket;
    const auto overhead = static_cast<double>(transportOf(view.step).overheads().perMessage.count);
    const double message = static_cast<double>(size.count) * (1 + headersOfAPacket / packet) + overhead;
    return view.step.isLatency() ? 2 * message : message;
}

// Timed or not.
double mostSamplesSent(const SeriesView& view, const Point& point) {
    const auto& step = view.step;
    const double ranks = transportOf(step).processesPerEnd(step);
    const auto timed = static_cast<double>(point.samples + point.lost);
    const auto passes = static_cast<double>(std::max<std::size_t>(point.passes.size(), 1));
    const double rounds = point.passes.empty() ? 1 : point.passes.back().round + 1;
    // A size is warmed up when the sweep comes to it, and so a lone size only when a connection opens.
    const double warmUps = step.sizes.size() > 1 ? passes : std::min(passes, 2 * rounds);
    if (step.isLatency()) {
        double warmUp = 8 * rounds + warmUps + timed * warmUpShare;
        if (step.settings.has(key::iters))
            warmUp += warmUps * (countedWarmUp / std::max(point.histogram.min, Nanoseconds(500)));
        return (timed + warmUp) * ranks;
    }
    const double ways = step.definition == Definition::BothWays ? 2 : 1;
    const double discardedVisits = rounds * shortVisit * timed / passes;
    return timed * (1 + warmUpShare) + discardedVisits + 2 * warmUps * ways * ranks;
}

double mostBytesSent(const SeriesView& view) {
    double bytes = 0;
    for (const auto& point : view.series.points) {
        bytes += mostSamplesSent(view, point) * wireBytesOfASample(view, point.bytes);
        bytes += overshootOfASize + reportOfAPass * static_cast<double>(point.passes.size());
    }
    return bytes;
}

double timedBytes(const SeriesView& view) {
    double bytes = 0;
    for (const auto& point : view.series.points)
        bytes += static_cast<double>(point.samples) * static_cast<double>(point.bytes.count);
    return view.step.isEchoed() ? 2 * bytes : bytes;
}

// Both ways. A software device counts no bytes, but sends them through its netdev.
double carriedBytes(const EndView& end) {
    return bytesCounted(end.port && !end.isSoftware() ? end.portCounters()
                                                      : end.countersOf(end.wireInterface()));
}

// Empty where our own share of the counters can be bounded.
std::string_view whyOurShareIsUnknown(const SeriesView& view, const FindingSink& sink) {
    const auto& step = view.step;
    if (!view.test) return "What its test sends is not known.";
    if (involvesLoad(step.purpose) || isIncast(view.run, step))
        return "In an incast or under --load, our own series share the port.";
    if (!view.isPair()) return "What a collective sends through each port is the library's choice.";
    if (!step.isLatency() && step.settings.has(key::iters))
        return "With --iters, a stream's warm-up may be far more than what is timed.";
    if (view.series.status != Status::Complete || !view.series.interruptions.empty() ||
        !view.run.damagedLines.empty())
        return "A series that was cut short has sent more than it recorded.";
    if (sink.hasFound(RuleId::PacketLoss))
        return "Packets that were sent again cannot be told from other traffic.";
    return {};
}

std::string formatMegabytes(double bytes) {
    return fmt::format("{:.1f} MB", bytes / 1e6);
}

} // namespace

void checkOtherTraffic(const SeriesView& view, FindingSink& sink) {
    if (view.series.status == Status::Running || view.onOneHost()) return;
    if (const auto why = whyOurShareIsUnknown(view, sink); !why.empty())
        return sink.unchecked(RuleId::OtherTraffic, why);
    const double ours = mostBytesSent(view);
    std::vector<std::string> nodes;
    std::string evidence;
    for (const auto& end : view.ends) {
        if (!end.port && !end.interface) continue;
        const double carried = carriedBytes(end);
        if (carried == 0) {
            sink.unchecked(RuleId::OtherTraffic, "No counter of the port's bytes moved.");
        } else if (carried <= safetyFactor * ours) {
            sink.passed(RuleId::OtherTraffic);
        } else {
            nodes.push_back(end.name());
            evidence +=
                fmt::format("{} of {} carried {}. ", end.nicName(), end.name(), formatMegabytes(carried));
        }
    }
    if (nodes.empty()) return;
    const auto names = join(nodes, " and ");
    sink.raise({RuleId::OtherTraffic, Severity::Warning, nodes, names}, [&] {
        return FindingText{
            fmt::format("Other traffic shared the link of {} during {}, so its figures may be worse than the "
                        "path's own.",
                        names, view.step.test),
            evidence + fmt::format("Our timed messages were {}; with warm-up and headers, at most {}.",
                                   formatMegabytes(timedBytes(view)), formatMegabytes(ours)),
            "Look for another job or another rdmascope on these nodes, and run again when the link is idle.",
            rerunOf(view, "Rerun")};
    });
}

} // namespace rdmascope::rules
