// Headlines and single figures in words.
#include "core/analysis/wording.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

std::string describeFigures(const LatencyHeadline& figures, const Headline& headline,
                            const std::string& atSize, RateUnit) {
    const auto& [typical, fewSamples] = figures.typical;
    auto text = (figures.isMean ? "mean " : "") + formatTime(typical) + atSize + fewSamplesNote(fewSamples);
    if (figures.p99) text += " · p99 " + formatTime(*figures.p99);
    if (figures.saturation) text += " · " + describe(*figures.saturation);
    if (figures.slowestRank) text += " · slowest rank " + formatTime(*figures.slowestRank);
    if (figures.osu) text += fmt::format(" · {} {}", headline.osuProgram, formatTime(*figures.osu));
    if (const auto& idle = figures.idle)
        text += fmt::format(" · under load, {:.1f}× the idle {}{}", typical / idle->value,
                            formatTime(idle->value), fewSamplesNote(idle->fewSamples));
    return text;
}

std::string describeFigures(const BandwidthHeadline& figures, const Headline& headline,
                            const std::string& atSize, RateUnit unit) {
    const auto shareOf = [&](Rate whole) {
        return formatShare(figures.rate.value.bytesPerSecond / whole.bytesPerSecond);
    };
    auto text = formatRate(figures.rate.value, unit) + atSize + fewSamplesNote(figures.rate.fewSamples);
    if (const auto& total = figures.incast)
        text += fmt::format(", {} of the {} that {} sent to {}", shareOf(total->rate),
                            formatRate(total->rate, unit), total->senders, total->target);
    if (const auto& ceiling = figures.ceiling)
        text += fmt::format(", {} of {}", shareOf(ceiling->rate),
                            ceiling->hop.kind == Hop::Kind::Pcie ? ceiling->hop.name : "the link");
    if (figures.osu) text += fmt::format(" · {} {}", headline.osuProgram, formatRate(*figures.osu, unit));
    return text;
}

} // namespace

std::string describe(const Headline& headline, RateUnit unit) {
    const auto atSize = headline.size ? " at " + formatBytes(*headline.size) : "";
    return std::visit([&](const auto& figures) { return describeFigures(figures, headline, atSize, unit); },
                      headline.figures);
}

std::string headlineText(const Run& run, const Series& series, RateUnit unit) {
    const auto headline = headlineOf(run, series);
    return headline ? describe(*headline, unit) : "";
}

std::string describeFewSamples(std::optional<std::uint64_t> count) {
    if (!count) return {};
    return fmt::format("only {} sample{}", *count, count == 1U ? "" : "s");
}

std::string fewSamplesNote(std::optional<std::uint64_t> count) {
    return count ? fmt::format(" ({})", describeFewSamples(count)) : "";
}

std::string formatRatio(double ratio) {
    if (ratio < 0.1) return fmt::format("{:.4f}", ratio);
    return fmt::format("{:.{}f}", ratio, ratio < 10 ? 2 : 0);
}

std::string formatMatrixValue(const Matrix& matrix, double value, RateUnit unit) {
    if (matrix.holdsRatios) return formatRatio(value) + "×";
    return matrix.isLatency ? formatTime(Nanoseconds(value)) : formatRate({value}, unit);
}

std::string formatCell(const Matrix& matrix, const MatrixCell& cell, RateUnit unit) {
    if (!cell.value) return "not measured";
    const auto figure = formatMatrixValue(matrix, *cell.value, unit);
    return cell.fewSamples ? figure + " *" : figure;
}

std::string fewSamplesLegend() {
    return fmt::format("* marks a figure from fewer than {} samples", enoughSamples);
}

std::string formatShare(double fraction) {
    if (fraction > 0 && fraction <= 0.005) return "<1%";
    return fmt::format("{:.0f}%", 100 * fraction);
}

} // namespace rdmascope
