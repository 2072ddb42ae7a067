// A figure against a setting that the run varied.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

enum class SettingScale {
    Names,   // "rc", "ud"
    Numbers, // that only name something, such as CPUs
    Amounts, // such as a window
    Load,    // bytes a second that the load achieved
    Probes,  // a second, as offered
};

struct SettingValue {
    std::string name;
    double x = 0; // of a name, its place among the values
    SeriesId series;
    double figure = 0; // nanoseconds, or bytes a second
};

// Its series differ only in that setting.
struct SettingCurve {
    std::string setting;
    SettingScale scale = SettingScale::Names;
    std::string test;
    VariantLabel others;
    bool underLoad = false;
    bool isLatency = true;
    Bytes size;
    std::vector<SettingValue> values; // in the order of their amounts, or else of the plan; never empty
    // A ping-pong makes most of its samples in the gaps of a load, and its median would miss the queue.
    bool isOfMeans = false;

    bool isOfTraffic() const { return scale == SettingScale::Load || scale == SettingScale::Probes; }
    std::size_t best() const;
    // Under a load or probes, the first value after the steepest rise, which must double the latency. For
    // other amounts, the first that is within a tenth of the best, unless that is the very first.
    std::optional<std::size_t> knee() const;
};

// In the plan's order. None for a run between several pairs.
std::vector<std::string> variedSettingsOf(const Run& run);
std::vector<std::string> valuesOf(const Run& run, const std::string& setting);

// At that size where a series has it, and else at the one that marks judge.
std::vector<SettingCurve> settingCurvesOf(const Run& run, const std::string& setting,
                                          std::optional<Bytes> size = {});

// Of a run that varied the CPU, in its first latency test.
struct CoreLatencies {
    std::string node;
    std::map<int, Nanoseconds> byCpu;
};
CoreLatencies coreLatenciesOf(const Run& run);

// The settings that a chart of the run is best drawn against: one, two, or none for the size.
std::vector<std::string> suitedSettingsOf(const Run& run);

} // namespace rdmascope
