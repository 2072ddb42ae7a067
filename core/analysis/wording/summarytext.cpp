// A run's summary in words.
#include "core/analysis/wording.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

std::string sentenceOn(const UnmeasuredPairs& pairs) {
    return fmt::format("{} of {} pairs {} not measured in {}.", formatCount(pairs.count),
                       formatCount(pairs.planned), pairs.count == 1 ? "was" : "were", pairs.test);
}

std::string_view standingAmong(Nanoseconds latency, const PublishedLatency& published) {
    if (latency > published.most) return "above";
    return latency < published.least ? "better than" : "within";
}

std::string sentenceOn(const LatencySummary& latency) {
    const auto microseconds = [](Nanoseconds time) { return fmt::format("{:g}", time.count() / 1000); };
    const auto figure = formatTime(latency.typical.value) + fewSamplesNote(latency.typical.fewSamples);
    if (!latency.published) return fmt::format("Latency is {}.", figure);
    const auto& published = *latency.published;
    if (!published.most)
        return fmt::format("Latency is {}; published figures for {} start at about {} µs.", figure,
                           published.fabric, microseconds(published.least));
    return fmt::format("Latency of {} is {} the {} to {} µs published for {}.", figure,
                       standingAmong(latency.typical.value, published), microseconds(published.least),
                       microseconds(*published.most), published.fabric);
}

std::string sentenceOn(const LoadSummary& load) {
    return fmt::format("Under load latency is {}{}, {:.1f}× the idle figure.", formatTime(load.loaded.value),
                       fewSamplesNote(load.loaded.fewSamples), load.loaded.value / load.idle);
}

std::string sentenceOn(const BandwidthSummary& bandwidth, RateUnit unit) {
    const auto figure = formatRate(bandwidth.rate.value, unit) + fewSamplesNote(bandwidth.rate.fewSamples);
    if (!bandwidth.ceiling) return fmt::format("Bandwidth is {}.", figure);
    const double share = bandwidth.rate.value.bytesPerSecond / bandwidth.ceiling->rate.bytesPerSecond;
    return fmt::format("Bandwidth of {} is {} of what {} can carry{}.", figure, formatShare(share),
                       bandwidth.ceiling->hop.name,
                       share < 0.9 ? "; healthy links reach 90% with large messages" : "");
}

std::string sentenceOn(const IncastSummary& incast, RateUnit unit) {
    const auto& total = incast.total;
    auto senders = std::to_string(total.senders);
    if (total.senders < incast.plannedSenders) senders += fmt::format(" of {}", incast.plannedSenders);
    const auto sent = fmt::format("{} senders put {}{} into {}", senders, formatRate(total.rate, unit),
                                  incast.hasFewSamples ? " (from few samples)" : "", total.target);
    if (total.senders == 1) return sent + ".";
    return fmt::format("{}, with shares from {} ({}) to {} ({}).", sent, formatShare(incast.least.share),
                       incast.least.sender, formatShare(incast.most.share), incast.most.sender);
}

std::string sentenceOn(PathKind path) {
    switch (path) {
    case PathKind::Unknown:
        return "The file does not say which path these took, so nothing is held against them.";
    case PathKind::OneMachine:
        return "Both ends are on one machine, so no link or published figure applies. Figures are for host "
               "memory.";
    case PathKind::SoftwareRdma:
        return "This is software RDMA, so no link rate or published figure applies. Figures are for host "
               "memory.";
    case PathKind::VirtualInterface:
        return "The interface is virtual, so no link rate or published figure applies. Figures are for host "
               "memory.";
    case PathKind::Hardware:
        break;
    }
    return "Figures are for host memory, not GPU memory.";
}

} // namespace

std::string describe(const Summary& summary, RateUnit unit) {
    std::vector<std::string> sentences;
    if (summary.unmeasured) sentences.push_back(sentenceOn(*summary.unmeasured));
    if (summary.ofMedianPair) sentences.emplace_back("For the median pair:");
    if (summary.latency) sentences.push_back(sentenceOn(*summary.latency));
    if (summary.load) sentences.push_back(sentenceOn(*summary.load));
    if (summary.bandwidth) sentences.push_back(sentenceOn(*summary.bandwidth, unit));
    if (const auto more = summary.bandwidth ? summary.bandwidth->moreQpsSeriesOf : std::nullopt)
        sentences.push_back(
            fmt::format("With {} queue pairs it is {}.", more->queuePairs, formatRate(more->rate, unit)));
    if (summary.incast) sentences.push_back(sentenceOn(*summary.incast, unit));
    sentences.push_back(sentenceOn(summary.path));
    return join(sentences, " ");
}

} // namespace rdmascope
