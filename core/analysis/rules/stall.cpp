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
    std::vector<const TestSpec*> arrive; // the other tests, tried at that size
    std::vector<const TestSpec*> fail;

    bool exact() const { return lastGood && lastGood->count + 1 == firstBad.count; }
};

std::string messagesOf(const SeriesView& view) {
    return std::string(view.test ? view.test->messages : "messages");
}

bool isTcp(const TestSpec* test) {
    return test->transport == TransportId::Tcp;
}

// "sends and TCP"
std::string listOtherTests(const std::vector<const TestSpec*>& tests) {
    std::vector<std::string> names;
    names.reserve(tests.size());
    for (const auto* test : tests) names.emplace_back(isTcp(test) ? "TCP" : test->messages);
    return join(names, " and ");
}

Boundary boundaryOf(const Series& series, const std::vector<const Trial*>& trials) {
    Boundary boundary{.firstBad = *series.failure->bytes};
    for (const auto* trial : trials) {
        if (trial->test == series.step.test) {
            if (!trial->arrived) boundary.firstBad = std::min(boundary.firstBad, trial->bytes);
        } else if (const auto* other = findTest(trial->test)) {
            auto& outcome = trial->arrived ? boundary.arrive : boundary.fail;
            outcome.push_back(other);
        }
    }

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
        text += fmt::format(" At that size {} fail too.", listOtherTests(boundary.fail));
    return fmt::format("{} {}", text, failureEvidence(failure));
}

int largestFrame(const EndView& end) {
    if (end.port && end.port->linkLayer == LinkLayer::InfiniBand) return end.port->mtu;
    const auto* interface = end.port ? end.node->interface(end.port->netdev) : end.interface;
    return interface ? interface->mtu : 0;
}

// A common MTU, below that of the ends, that the boundary lies just under once headers are added. The other
// operations prove nothing here: their headers differ by a few bytes.
std::optional<int> mtuBehind(const SeriesView& view, const Boundary& boundary) {
    constexpr std::int64_t mostHeaders = 160, slack = 20;
    const auto& end = view.ends[0];
    const bool infiniband = end.port && end.port->linkLayer == LinkLayer::InfiniBand;
    if (!boundary.lastGood) return std::nullopt;
    const auto good = static_cast<std::int64_t>(boundary.lastGood->count),
               bad = static_cast<std::int64_t>(boundary.firstBad.count);
    const int frame = largestFrame(end);
    for (const int mtu :
         infiniband ? std::vector{1024, 2048} : std::vector{1500, 1450, 1400, 1280, 2500, 4200, 9000})
        if ((frame == 0 || mtu < frame) && good >= mtu - mostHeaders && bad <= mtu + slack) return mtu;
    return std::nullopt;
}

// The largest path MTU whose packets fit that Ethernet MTU, with their headers.
int roceMtuWithin(int ethernetMtu) {
    constexpr int headers = 96;
    for (const int mtu : {4096, 2048})
        if (ethernetMtu > mtu + headers) return mtu;
    return 1024;
}

FindingText blackHoleText(const SeriesView& view, const Boundary& boundary, int mtu) {
    const auto* port = view.ends[0].port;
    const int fitting = port && port->linkLayer == LinkLayer::InfiniBand ? mtu : roceMtuWithin(mtu);
    FindingText finding{
        fmt::format("Packets above an MTU of {} vanish between {} and {}: {} of {} and more never arrive.",
                    mtu, view.step.from(), view.step.to(), messagesOf(view), exactBytes(boundary.firstBad)),
        boundaryEvidence(view, boundary),
        fmt::format("Raise the MTU of the switch ports between them, or lower the ends' to {}.", mtu)};
    if (const int frame = largestFrame(view.ends[0]))
        finding.evidence += fmt::format(" The ends send up to {} B.", frame);
    // rdma_cm takes the MTU from the route.
    const bool canChooseMtu =
        view.is(TransportId::Verbs) && view.step.settings[key::connect] != ConnectMode::Cm;
    if (canChooseMtu) {
        finding.remedy += fmt::format(" Until then, use --mtu {}.", fitting);
        finding.rerun =
            rerunOf(view, fmt::format("Rerun with MTU {}", fitting), {{key::mtu, std::to_string(fitting)}});
    }
    return finding;
}

std::string stallRemedy(const Boundary& boundary) {
    if (!boundary.arrive.empty())
        return "The cause is not known, but it lies with this operation. Take the size to whoever keeps the "
               "NIC's firmware, the switches or the MPI library.";
    if (!boundary.fail.empty())
        return "No transport gets this size through: look at the switches, MTUs and filters between the "
               "nodes.";
    return "Run this test by itself, with --diagnose=on, to narrow the size down and try other transports.";
}

FindingText stallText(const SeriesView& view, const Boundary& boundary) {
    auto message = fmt::format("{} of {}{} never arrive", messagesOf(view), exactBytes(boundary.firstBad),
                               boundary.exact() ? " and more" : "");
    if (!boundary.arrive.empty()) {
        const bool onlyTcp = std::ranges::all_of(boundary.arrive, isTcp);
        message += fmt::format("; {} {}", listOtherTests(boundary.arrive), onlyTcp ? "does" : "do");
    }
    const auto sizes =
        fmt::format("{},{}", boundary.lastGood.value_or(Bytes{1}).count, boundary.firstBad.count);
    return {.message = fmt::format("From {} to {}, {}.", view.step.from(), view.step.to(), message),
            .evidence = boundaryEvidence(view, boundary),
            .remedy = stallRemedy(boundary),
            .rerun = rerunOf(view, "Rerun around that size", {{key::diagnose, "on"}, {key::sizes, sizes}})};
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
    const Subject blackHole{RuleId::MtuBlackHole, Severity::Error, view.nodes(), pair};
    if (!outage && (mtu || (trials.empty() && sink.knows(blackHole))))
        return sink.raise(blackHole, [&] { return blackHoleText(view, boundary, *mtu); });
    if (explainBySharedAddress(view, sink)) return;
    if (outage)
        return sink.raise({RuleId::Unreachable, Severity::Error, view.nodes(), pair},
                          [&] { return outageText(view, trials); });
    sink.raise({RuleId::StallAtSize, Severity::Error, view.nodes(), pair + messagesOf(view)},
               [&] { return stallText(view, boundary); });
}

void checkProgress(const SeriesView& view, FindingSink& sink) {
    if (view.series.status != Status::Complete) return;
    sink.passed(RuleId::StallAtSize);
    sink.passed(RuleId::NodeLost);
    const int frame = largestFrame(view.ends[0]);
    if (frame != 0 && !view.onOneHost() && !view.series.points.empty() &&
        view.series.points.back().bytes.count > static_cast<std::uint64_t>(frame))
        sink.passed(RuleId::MtuBlackHole);
}

} // namespace rdmascope::rules
