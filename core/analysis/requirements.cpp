#include "core/analysis/requirements.h"

#include "core/analysis/figures.h"
#include "core/analysis/reading.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

struct Judgement {
    std::string measured;
    bool met = false;
};

struct Judge {
    const Run& run;
    const NodeIndex& nodes;
    const Series& series;
    const Point& point;

    std::string at() const { return " at " + formatBytes(point.bytes); }

    Judgement operator()(const LatencyLimit& limit) const {
        if (const auto figure = point.latency(limit.statistic))
            return {formatTime(*figure) + at(), *figure < limit.most};
        return {fmt::format("{} {}{}", point.reported ? "the file has no" : "too few samples for",
                            nameOf(limit.statistic), at())};
    }
    Judgement operator()(const Rate& least) const {
        const auto rate = point.rate();
        return rate ? Judgement{formatRate(*rate) + at(), *rate > least} : Judgement{"no bandwidth" + at()};
    }
    Judgement operator()(const LinkShare& wanted) const {
        const auto ceiling = ceilingOf(Reading(run, series, &nodes));
        if (!ceiling) return {"this path has no known link rate; give a rate, such as bw>90Gb/s"};
        const auto rate = point.rate().value_or(Rate{});
        const double share = rate.bytesPerSecond / ceiling->rate.bytesPerSecond;
        return {fmt::format("{}{}, {:.1f}% of {}", formatRate(rate), at(), 100 * share,
                            formatRate(ceiling->rate)),
                share > wanted.least};
    }
};

// A retest that has figures stands in for the first measurement of its pair.
std::vector<std::size_t> seriesToJudge(const Run& run) {
    std::unordered_map<std::string, std::size_t> retests;
    for (std::size_t index = 0; index < run.series.size(); ++index)
        if (const auto& series = run.series[index];
            series.step.purpose == Purpose::Retest && !series.points.empty())
            retests[pairKey(series.step)] = index;
    std::vector<std::size_t> chosen;
    for (std::size_t index = 0; index < run.series.size(); ++index) {
        const auto& step = run.series[index].step;
        if (step.purpose != Purpose::Measure) continue;
        const auto retest = retests.empty() ? retests.end() : retests.find(pairKey(step));
        chosen.push_back(retest == retests.end() ? index : retest->second);
    }
    return chosen;
}

Judgement judge(const Run& run, const NodeIndex& nodes, const Series& series,
                const Requirement& requirement) {
    if (series.points.empty()) return {"not measured"};
    const auto& sizes = series.step.sizes;
    const auto size = series.step.isLatency() ? (sizes.empty() ? series.points.front().bytes : sizes.front())
                                              : (sizes.empty() ? series.points.back().bytes : sizes.back());
    const auto* point = series.pointAt(size);
    return point ? std::visit(Judge{run, nodes, series, *point}, requirement)
                 : Judgement{"not measured at " + formatBytes(size)};
}

} // namespace

std::vector<RequirementCheck> checkRequirements(const Run& run) {
    std::vector<RequirementCheck> checks;
    if (!run.plan.settings.has("require")) return checks;
    const NodeIndex nodes(run);
    const auto judged = seriesToJudge(run);
    for (const auto& text : run.plan.settings.list("require")) {
        const auto requirement = valueOrThrow(parseRequirement(text)); // Settings holds only those that parse
        const bool latency = std::holds_alternative<LatencyLimit>(requirement);
        const auto before = checks.size();
        for (const auto index : judged) {
            if (run.series[index].step.isLatency() != latency) continue;
            auto [measured, met] = judge(run, nodes, run.series[index], requirement);
            checks.push_back({text, index, std::move(measured), met});
        }
        if (checks.size() == before)
            checks.push_back(
                {text, std::nullopt, latency ? "no latency test was run" : "no bandwidth test was run"});
    }
    return checks;
}

} // namespace rdmascope
