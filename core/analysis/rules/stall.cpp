// What the trials after a hang say about its cause.
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

struct Boundary {
    std::optional<Bytes> lastGood;
    Bytes firstBad;
    std::vector<std::string> arrive; // the other operations, tried at that size
    std::vector<std::string> fail;

    bool exact() const { return lastGood && lastGood->count + 1 == firstBad.count; }
};

std::string operationsOf(const std::string& testName) {
    const auto* test = findTest(testName);
    if (!test || test->isCollective()) return "messages";
    if (test->family == Family::Tcp) return "TCP messages";
    constexpr std::array verbs{"sends", "writes", "reads", "atomics"};
    constexpr std::array mpi{"MPI sends", "MPI puts", "MPI gets", "MPI atomics"};
    return (test->family == Family::Verbs ? verbs : mpi).at(static_cast<std::size_t>(test->operation));
}

Boundary boundaryOf(const Series& series, const std::vector<const Trial*>& trials) {
    Boundary boundary{.firstBad = *series.failure->bytes};
    for (const auto* trial : trials)
        if (trial->test != series.step.test)
            (trial->arrived ? boundary.arrive : boundary.fail)
                .push_back(trial->test.starts_with("tcp") ? "TCP" : operationsOf(trial->test));
        else if (!trial->arrived)
            boundary.firstBad = std::min(boundary.firstBad, trial->bytes);
    const auto arrived = [&](Bytes size) {
        if (size < boundary.firstBad && size > boundary.lastGood) boundary.lastGood = size;
    };
    for (const auto& point : series.points) arrived(point.bytes);
    for (const auto* trial : trials)
        if (trial->test == series.step.test && trial->arrived) arrived(trial->bytes);
    return boundary;
}

std::string exactBytes(Bytes size) {
    return formatCount(size.count) + " B";
}

std::string boundaryEvidence(const SeriesView& view, const Boundary& boundary) {
    auto failure = *view.series.failure;
    failure.bytes.reset();
    auto text = boundary.lastGood ? fmt::format("{} arrive and {} do not.", exactBytes(*boundary.lastGood),
                                                exactBytes(boundary.firstBad))
                                  : "No smaller size was tried.";
    if (!boundary.fail.empty())
        text += fmt::format(" At that size {} fail too.", join(boundary.fail, " and "));
    return fmt::format("{} {}", text, failureEvidence(failure));
}

int largestFrame(const Side& side) {
    if (side.port && side.port->linkLayer == LinkLayer::InfiniBand) return side.port->mtu;
    const auto* interface = side.port ? side.node->interface(side.port->netdev) : side.interface;
    return interface ? interface->mtu : 0;
}

// A common MTU, below that of the ends, that the boundary lies just under once headers are added. The other
// operations prove nothing here: their headers differ by a few bytes.
std::optional<int> mtuBehind(const SeriesView& view, const Boundary& boundary) {
    constexpr std::int64_t mostHeaders = 160, slack = 20;
    const auto& side = view.sides[0];
    const bool infiniband = side.port && side.port->linkLayer == LinkLayer::InfiniBand;
    if (!boundary.lastGood) return std::nullopt;
    const auto good = static_cast<std::int64_t>(boundary.lastGood->count),
               bad = static_cast<std::int64_t>(boundary.firstBad.count);
    const int frame = largestFrame(side);
    for (const int mtu :
         infiniband ? std::vector{1024, 2048} : std::vector{1500, 1450, 1400, 1280, 2500, 4200, 9000})
        if ((frame == 0 || mtu < frame) && good >= mtu - mostHeaders && bad <= mtu + slack) return mtu;
    return std::nullopt;
}

FindingText blackHoleText(const SeriesView& view, const Boundary& boundary, int mtu) {
    const auto* port = view.sides[0].port;
    const int fitting = port && port->linkLayer == LinkLayer::InfiniBand ? mtu
                        : mtu > 4192                                     ? 4096
                        : mtu > 2144                                     ? 2048
                                                                         : 1024;
    FindingText finding{
        fmt::format("Packets above an MTU of {} vanish between {} and {}: {} of {} and more never arrive.",
                    mtu, view.step.from(), view.step.to(), operationsOf(view.step.test),
                    exactBytes(boundary.firstBad)),
        boundaryEvidence(view, boundary),
        fmt::format("Raise the MTU of the switch ports between them, or lower the ends' to {}.", mtu)};
    if (const int frame = largestFrame(view.sides[0]))
        finding.evidence += fmt::format(" The ends send up to {} B.", frame);
    if (view.is(Family::Verbs) && view.step.settings[key::connect] != "cm") { // which sets its own MTU
        finding.remedy += fmt::format(" Until then, use --mtu {}.", fitting);
        finding.rerun =
            rerunOf(view, fmt::format("Rerun with MTU {}", fitting), {{key::mtu, std::to_string(fitting)}});
    }
    return finding;
}

FindingText stallText(const SeriesView& view, const Boundary& boundary) {
    const auto operations = operationsOf(view.step.test);
    auto message =
        boundary.exact()
            ? fmt::format("{} of {} and more never arrive", operations, exactBytes(boundary.firstBad))
            : fmt::format("{} of {} never arrive", operations, exactBytes(boundary.firstBad));
    if (!boundary.arrive.empty())
        message += fmt::format("; {} {}", join(boundary.arrive, " and "),
                               boundary.arrive == std::vector<std::string>{"TCP"} ? "does" : "do");
    const bool tried = !boundary.arrive.empty() || !boundary.fail.empty();
    return {
        fmt::format("From {} to {}, {}.", view.step.from(), view.step.to(), message),
        boundaryEvidence(view, boundary),
        !tried
            ? "Run this test by itself, with --diagnose=on, to narrow the size down and try other transports."
        : boundary.arrive.empty()
            ? "No transport gets this size through: look at the switches, MTUs and filters between the nodes."
            : "The cause is not known, but it lies with this operation. Take the size to whoever keeps the "
              "NIC's firmware, the switches or the MPI library.",
        rerunOf(view, "Rerun around that size",
                {{key::diagnose, "on"},
                 {key::sizes, fmt::format("{},{}", boundary.lastGood.value_or(Bytes{1}).count,
                                          boundary.firstBad.count)}})};
}

// Either a size as large has arrived at another time, or one that used to arrive has stopped.
bool sizeIsNotTheCause(const Series& series, const std::vector<const Trial*>& trials) {
    const auto size = *series.failure->bytes;
    const auto largestGood = series.points.empty() ? std::min(size, Bytes{4}) : series.points.back().bytes;
    return (!series.points.empty() && largestGood >= size) ||
           std::ranges::any_of(trials, [&](const Trial* trial) {
               return trial->test == series.step.test &&
                      (trial->arrived ? trial->bytes >= size : trial->bytes <= largestGood);
           });
}

FindingText outageText(const SeriesView& view, const std::vector<const Trial*>& trials) {
    const auto& failure = *view.series.failure;
    const auto arrived = std::ranges::count_if(trials, &Trial::arrived);
    return {
        fmt::format("The path from {} to {} stopped carrying messages during the run.", view.step.from(),
                    view.step.to()),
        fmt::format(
            "{} The size is not the cause.{}", failureEvidence(failure),
            trials.empty() ? "" : fmt::format(" Of {} later attempts, {} arrived.", trials.size(), arrived)),
        "Look for a link that flapped or a switch that restarted between them, then run again.",
        rerunOf(view, "Rerun")};
}

} // namespace

void explainStall(const SeriesView& view, const std::vector<const Trial*>& trials, FindingSink& sink) {
    const auto& series = view.series;
    const auto pair = join(view.nodes());
    const bool outage = sizeIsNotTheCause(series, trials);
    const auto boundary = boundaryOf(series, trials);
    const auto mtu = mtuBehind(view, boundary);
    // Only the first test that falls into a black hole is looked into; the next ones fall into the same.
    const Subject blackHole{"mtu-black-hole", Severity::Error, view.nodes(), pair};
    if (!outage && (mtu || (trials.empty() && sink.knows(blackHole))))
        return sink.raise(blackHole, [&] { return blackHoleText(view, boundary, *mtu); });
    if (explainBySharedAddress(view, sink)) return;
    if (outage)
        return sink.raise({"unreachable", Severity::Error, view.nodes(), pair},
                          [&] { return outageText(view, trials); });
    sink.raise({"stall-at-size", Severity::Error, view.nodes(), pair + operationsOf(series.step.test)},
               [&] { return stallText(view, boundary); });
}

void checkProgress(const SeriesView& view, FindingSink& sink) {
    if (view.series.status != Status::Complete) return;
    sink.passed("stall-at-size");
    sink.passed("node-lost");
    const int frame = largestFrame(view.sides[0]);
    if (frame != 0 && !view.onOneHost() && !view.series.points.empty() &&
        view.series.points.back().bytes.count > static_cast<std::uint64_t>(frame))
        sink.passed("mtu-black-hole");
}

} // namespace rdmascope::rules
