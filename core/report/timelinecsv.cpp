#include "core/report/timelinecsv.h"

#include "core/analysis/outliers.h"
#include "core/base/text.h"
#include "core/report/results.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

constexpr std::array timelineColumns{"kind",        "time",
                                     "at_s",        "test",
                                     "from",        "to",
                                     "variant",     "purpose",
                                     "seconds",     "bytes",
                                     "samples",     "median_ns",
                                     "p99_ns",      "max_ns",
                                     "bytes_per_s", "latency_ns",
                                     "where",       "node",
                                     "cpu",         "process",
                                     "waited_s",    "stolen_s",
                                     "throttled_s", "interrupts",
                                     "page_faults", "retransmissions",
                                     "pauses"};

struct TimelineRow {
    Seconds at;
    std::map<std::string_view, std::string> cells; // by column
};

std::string cellOf(Seconds time) {
    return fmt::format("{:.6f}", time.count());
}

std::string cellOf(Nanoseconds time) {
    return fmt::format("{:.0f}", time.count());
}

TimelineRow rowOf(const Point& point, const PassFigures& pass) {
    TimelineRow row{pass.at - pass.elapsed,
                    {{"kind", "pass"},
                     {"seconds", cellOf(pass.elapsed)},
                     {"bytes", std::to_string(point.bytes.count)},
                     {"samples", std::to_string(pass.samples)}}};
    if (point.rate())
        row.cells["bytes_per_s"] = fmt::format("{:.0f}", pass.rate.bytesPerSecond);
    else
        row.cells.insert({{"median_ns", cellOf(pass.median)},
                          {"p99_ns", pass.p99 ? cellOf(*pass.p99) : ""},
                          {"max_ns", cellOf(pass.max)}});
    return row;
}

TimelineRow rowOf(const Series& series, const Outlier& outlier) {
    const auto [where, end] = placeOf(series, outlier);
    return {outlier.at,
            {{"kind", "outlier"},
             {"bytes", std::to_string(outlier.bytes.count)},
             {"latency_ns", cellOf(outlier.latency)},
             {"where", std::string(nameOf(where))},
             {"node", where == Where::Host ? series.step.ends.at(end).node : ""}}};
}

TimelineRow rowOf(const Series& series, const Activity& span) {
    return {span.at - span.elapsed,
            {{"kind", "activity"},
             {"seconds", cellOf(span.elapsed)},
             {"node", series.step.ends.at(span.end).node},
             {"cpu", std::to_string(span.cpu)},
             {"process", span.process},
             {"waited_s", cellOf(span.waited)},
             {"stolen_s", cellOf(span.stolen)},
             {"throttled_s", cellOf(span.throttled)},
             {"interrupts", std::to_string(span.interrupts)},
             {"page_faults", std::to_string(span.pageFaults)},
             {"retransmissions", std::to_string(span.retransmissions)},
             {"pauses", std::to_string(span.pauses)}}};
}

std::vector<TimelineRow> timelineRowsOf(const Series& series) {
    std::vector<TimelineRow> rows;
    for (const auto& point : series.points)
        for (const auto& pass : point.passes) rows.push_back(rowOf(point, pass));
    for (const auto& outlier : series.outliers) rows.push_back(rowOf(series, outlier));
    for (const auto& span : series.activity) rows.push_back(rowOf(series, span));
    std::ranges::stable_sort(rows, {}, &TimelineRow::at);
    return rows;
}

} // namespace

std::string timelineCsv(const Run& run) {
    auto text = join({timelineColumns.begin(), timelineColumns.end()}, ",") + '\n';
    for (const auto& series : run.series)
        for (auto& [at, cells] : timelineRowsOf(series)) {
            const auto& step = series.step;
            const auto time = clockTimeOf(series, at);
            cells.insert({{"time", time ? formatClockTime(*time) : ""},
                          {"at_s", cellOf(std::max(at, Seconds(0)))},
                          {"test", step.test},
                          {"from", step.from()},
                          {"to", step.to()},
                          {"variant", describe(step.variant)},
                          {"purpose", std::string(nameOf(step.purpose))}});
            for (const auto* column : timelineColumns) text += csvCell(cells[column]) + ',';
            text.back() = '\n';
        }
    return text;
}

} // namespace rdmascope
