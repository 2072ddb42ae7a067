#include "core/report/pointrows.h"

namespace rdmascope {

std::vector<std::vector<std::string>> pointRows(const Series& series, RateUnit unit) {
    using enum Statistic;
    const auto time = [](std::optional<Nanoseconds> value) { return value ? formatTime(*value) : ""; };
    const auto count = [](std::uint64_t number) { return number == 0 ? "" : formatCount(number); };
    std::vector<std::vector<std::string>> rows{{"Size", "Min", "Median", "Mean", "p99", "p99.9", "Max",
                                                "Slowest rank", "Bandwidth", "Messages", "Window", "Samples",
                                                "Lost"}};
    for (const auto& point : series.points) {
        auto& row = rows.emplace_back(1, point.sizeKnown() ? formatBytes(point.bytes) : "not stated");
        for (const auto statistic : {Min, Median, Mean, P99, P999, Max})
            row.push_back(time(point.latency(statistic)));
        const auto rate = point.rate();
        const auto messages = point.messagesPerSecond();
        row.insert(row.end(), {time(point.slowestRank()), rate ? formatRate(*rate, unit) : "",
                               messages ? formatPerSecond(*messages) : "",
                               count(series.step.isLatency() ? 0 : point.window), count(point.samples),
                               count(point.lost)});
    }
    return rows;
}

} // namespace rdmascope
