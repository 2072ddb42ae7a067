#include "core/report/traffictable.h"

#include "core/analysis/wording.h"
#include "core/base/text.h"

#include <fmt/format.h>

namespace rdmascope {

block::Table trafficTable(const Run& run, const SettingCurve& curve, RateUnit unit) {
    const auto subject =
        fmt::format("{} at {} {}", curve.test, formatBytes(curve.size), describe(curve.others));
    block::Table table{.header = {std::string(trim(subject)), "Load", "Median", "Mean", "p99", "Max", ""},
                       .textColumns = 1};
    for (std::size_t index = 0; index < curve.values.size(); ++index) {
        const auto& value = curve.values[index];
        const auto& series = run.series[value.series];
        const auto& point = *series.pointAt(curve.size);
        const auto time = [&](Statistic statistic) {
            const auto latency = point.latency(statistic);
            return latency ? formatTime(*latency) + (point.hasFewSamples() ? " *" : "") : "";
        };
        const auto load = loadBeside(run, series);
        std::vector<std::string> notes;
        if (curve.knee() == index) notes.emplace_back("knee");
        if (saturationOf(series.step, point)) notes.emplace_back("saturated");
        table.add({fmt::format("{}={}", curve.setting, value.name), load ? formatRate(*load, unit) : "",
                   time(Statistic::Median), time(Statistic::Mean), time(Statistic::P99), time(Statistic::Max),
                   join(notes)});
    }
    table.dropEmptyColumns();
    return table;
}

} // namespace rdmascope
