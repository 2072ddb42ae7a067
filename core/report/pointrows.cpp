#include "core/report/pointrows.h"

#include "core/analysis/peercommand.h"

namespace rdmascope {

std::vector<std::vector<std::string>> pointRows(const Series& series, RateUnit unit) {
    using enum Statistic;
    const auto time = [](std::optional<Nanoseconds> value) { return value ? formatTime(*value) : ""; };
    const auto count = [](std::uint64_t number) { return number == 0 ? "" : formatCount(number); };
    std::vector<std::vector<std::string>> rows{{"Size", "Min", "Median", "Mean", "p99", "p99.9", "Max",
                                                "Slowest rank", "Bandwidth", peerProgram(series.step),
                                                "Messages", "Window", "Samples", "Lost", "Note"}};
    for (const auto& point : series.points) {
        auto& row = rows.emplace_back(1, point.sizeKnown() ? formatBytes(point.bytes) : "not stated");
        for (const auto statistic : {Min, Median, Mean, P99, P999, Max})
            row.push_back(time(point.latency(statistic)));
        const auto rate = point.rate();
        const auto messages = point.messagesPerSecond();
        auto osu = time(point.osuLatency());
        if (const auto osuRate = point.osuRate()) osu = formatRate(*osuRate, unit);
        row.insert(row.end(), {time(point.slowestRank()), rate ? formatRate(*rate, unit) : "", osu,
                               messages ? formatPerSecond(*messages) : "",
                               count(series.step.isLatency() ? 0 : point.window), count(point.samples),
                               count(point.lost), point.hasFewSamples() ? "few samples" : ""});
    }
    return rows;
}

} // namespace rdmascope
