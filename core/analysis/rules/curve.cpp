// The shape of a latency curve.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include "core/base/text.h"
#include "core/transport/mpi/openmpi/mca.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

// At worst, time grows in proportion to size. A change of protocol adds less than as much again.
constexpr double cliffFactor = 2;

// Noise only adds time, so a cliff must show in the fastest sample of that size and of every larger one.
std::vector<std::optional<Nanoseconds>> fastestFromEach(const std::vector<Point>& points) {
    std::vector<std::optional<Nanoseconds>> fastest(points.size());
    std::optional<Nanoseconds> least;
    for (auto i = points.size(); i-- > 0;) {
        const auto own = points[i].reported ? typicalLatency(points[i]) : points[i].latency(Statistic::Min);
        if (own && (!least || own < least)) least = own;
        fastest[i] = least;
    }
    return fastest;
}

// Fast passes hold more samples, so after the machine slows down, they would rule a small size's median,
// while a large size has few samples in any pass. Here each pass counts alike as well.
std::optional<Nanoseconds> usualLatency(const Point& point) {
    std::vector<Nanoseconds> medians;
    medians.reserve(point.passes.size());
    for (const auto& pass : point.passes) medians.push_back(pass.median);
    if (medians.empty()) return typicalLatency(point);
    std::ranges::sort(medians);
    return std::max(typicalLatency(point), std::optional(medians[medians.size() / 2]));
}

bool isSettled(const Point& point) {
    return point.reported || point.samples >= 20;
}

std::string limitsInWords(const SeriesView& view, Bytes from, Bytes to) {
    std::vector<std::string> words;
    for (const auto& limit : sizeLimitsOf(view.run, view.series))
        if (limit.bytes >= from && limit.bytes <= to)
            words.push_back(fmt::format("the {} ({})", limit.name, formatBytes(limit.bytes)));
    return join(words, " and ");
}

std::string cliffRemedy(const SeriesView& view) {
    if (!view.is(TransportId::Mpi)) return "Look for a rate limiter or a small buffer on the path.";
    return openmpi::eagerLimitAdvice(
        openmpi::eagerLimitOf(view.series, view.ends.empty() ? nullptr : view.ends.front().node));
}

FindingText cliffText(const SeriesView& view, const Point& before, const Point& after) {
    const auto low = *typicalLatency(before), high = *typicalLatency(after);
    const auto limits = limitsInWords(view, before.bytes, after.bytes);
    FindingText finding{
        fmt::format("{} jumps {:.1f}× between {} and {}, far more than the size explains.", view.step.test,
                    high / low, formatBytes(before.bytes), formatBytes(after.bytes)),
        fmt::format(
            "It goes from {} to {}, and no larger size recovers.{}", formatTime(low), formatTime(high),
            limits.empty() ? "" : fmt::format(" There lies {}, where only a small step is normal.", limits)),
        cliffRemedy(view)};
    if (view.ends.empty()) return finding;
    std::vector<std::string> sizes;
    for (std::uint64_t part = 0; part <= 8; ++part)
        sizes.push_back(
            std::to_string(before.bytes.count + (after.bytes.count - before.bytes.count) * part / 8));
    finding.rerun = rerunOf(view, "Rerun with sizes in between", {{key::sizes, join(sizes, ",")}});
    return finding;
}

} // namespace

void checkCliff(const SeriesView& view, FindingSink& sink) {
    const auto& points = view.series.points;
    if (!view.step.isLatency() || points.size() < 2 || view.step.purpose == Purpose::UnderLoad ||
        view.series.status == Status::Running)
        return;
    const auto fastest = fastestFromEach(points);
    for (std::size_t i = 1; i < points.size(); ++i) {
        const auto &before = points[i - 1], &after = points[i];
        const auto usual = usualLatency(before);
        if (!(usual > Nanoseconds(0)) || !typicalLatency(after) || before.bytes.count == 0 ||
            !isSettled(after))
            continue;
        const double growth =
            static_cast<double>(after.bytes.count) / static_cast<double>(before.bytes.count);
        if (*fastest[i] > *usual * growth * cliffFactor)
            return sink.raise({RuleId::Cliff, Severity::Warning, view.nodes(),
                               fmt::format("{} {}", view.step.test, after.bytes.count)},
                              [&] { return cliffText(view, before, after); });
    }
    const auto limits = limitsInWords(view, points.front().bytes, points.back().bytes);
    sink.passed(RuleId::Cliff, limits.empty() ? "" : fmt::format("A small step is normal at {}.", limits));
}

} // namespace rdmascope::rules
