#include "core/analysis/settingcurve.h"

#include "core/analysis/figures.h"
#include "core/base/text.h"

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

SettingScale scaleOf(const Run& run, const std::string& setting) {
    const auto* spec = findSetting(setting);
    if (spec && spec->name == key::loadRate) return SettingScale::Load;
    if (spec && spec->name == key::rate) return SettingScale::Probes;
    const auto isNumber = [](const std::string& value) { return parseReal(value).has_value(); };
    if (!spec || !std::ranges::all_of(valuesOf(run, setting), isNumber)) return SettingScale::Names;
    return spec->has(SettingSpec::Amount) ? SettingScale::Amounts : SettingScale::Numbers;
}

bool isOnlyOfTheLoad(std::string_view setting) {
    return std::ranges::any_of(SettingNames{key::loadRate, key::loadSl, key::loadTclass},
                               [&](SettingName name) { return name == setting; });
}

std::optional<double> figureOf(const Series& series, const SettingCurve& curve) {
    const auto* point = series.pointAt(curve.size);
    if (point && curve.isOfMeans) return point->latency(Statistic::Mean).value_or(Nanoseconds{}).count();
    if (point && series.step.isLatency() && typicalLatency(*point)) return typicalLatency(*point)->count();
    return point && point->rate() ? std::optional(point->rate()->bytesPerSecond) : std::nullopt;
}

// Loads past saturation achieve the same, so they are put in order by what was asked.
double askedLoadOf(const std::string& value) {
    if (const auto rate = parseRate(value)) return rate->bytesPerSecond;
    return parsePercentage(value).value_or(0);
}

void putInOrder(SettingCurve& curve) {
    const auto isShare = [](const SettingValue& value) { return value.name.ends_with('%'); };
    const auto shares = std::ranges::count_if(curve.values, isShare);
    const bool byAskedLoad =
        curve.scale == SettingScale::Load && (shares == 0 || shares == std::ssize(curve.values));
    std::ranges::stable_sort(curve.values, {}, [&](const SettingValue& value) {
        return byAskedLoad ? askedLoadOf(value.name) : value.x;
    });
}

} // namespace

std::size_t SettingCurve::best() const {
    const auto [least, most] = std::ranges::minmax_element(values, {}, &SettingValue::figure);
    return (isLatency ? least : most) - values.begin();
}

std::optional<std::size_t> SettingCurve::knee() const {
    if (isOfTraffic()) {
        std::optional<std::size_t> steepest;
        double most = 0;
        for (std::size_t index = 1; index < values.size(); ++index) {
            // A rise that does not last is noise.
            const double before = values[index - 1].figure;
            const double after =
                std::ranges::min(std::span(values).subspan(index), {}, &SettingValue::figure).figure;
            // Past saturation, probes go on to get slower without end.
            const double rise = scale == SettingScale::Load ? after - before : after / before;
            if (after < 2 * before || rise <= most) continue;
            most = rise;
            steepest = index;
        }
        return steepest;
    }
    if (scale != SettingScale::Amounts || values.size() < 3) return std::nullopt;
    const double top = values[best()].figure;
    const auto isNearTheBest = [&](const SettingValue& value) {
        return std::abs(value.figure / top - 1) <= 0.1;
    };
    const std::size_t first = std::ranges::find_if(values, isNearTheBest) - values.begin();
    return first == 0 ? std::nullopt : std::optional(first);
}

std::vector<std::string> valuesOf(const Run& run, const std::string& setting) {
    std::vector<std::string> values;
    for (const auto& series : run.series)
        if (const auto value = series.step.variant.find(setting);
            value != series.step.variant.end() && std::ranges::count(values, value->second) == 0)
            values.push_back(value->second);
    return values;
}

std::vector<std::string> variedSettingsOf(const Run& run) {
    if (run.isImported() || run.series.empty()) return {};
    const auto& first = run.series.front().step;
    const auto isOfAnotherPair = [&](const Series& series) {
        return series.step.from() != first.from() || series.step.to() != first.to();
    };
    if (std::ranges::any_of(run.series, isOfAnotherPair)) return {};
    std::vector<std::string> settings;
    settings.reserve(run.plan.vary.size());
    for (const auto& varied : run.plan.vary) settings.emplace_back(varied.name);
    for (const auto& [name, value] : first.variant) // as under --cpu all
        if (findSetting(name) && std::ranges::count(settings, name) == 0) settings.push_back(name);
    std::erase_if(settings, [&](const std::string& name) { return valuesOf(run, name).size() < 2; });
    return settings;
}

std::vector<SettingCurve> settingCurvesOf(const Run& run, const std::string& setting,
                                          std::optional<Bytes> size) {
    const auto scale = scaleOf(run, setting);
    const auto names = valuesOf(run, setting);
    std::vector<SettingCurve> curves;
    for (const auto& series : run.series) {
        const auto& step = series.step;
        const bool underLoad = step.purpose == Purpose::UnderLoad;
        if (!underLoad && (step.purpose != Purpose::Measure || isOnlyOfTheLoad(setting))) continue;
        auto others = step.variant;
        const auto name = others.extract(setting);
        if (!name || !judgedSize(series)) continue;

        auto curve = std::ranges::find_if(curves, [&](const SettingCurve& one) {
            return one.test == step.test && one.others == others && one.underLoad == underLoad;
        });
        if (curve == curves.end())
            curve = curves.insert(
                curve, {setting, scale, step.test, others, underLoad, step.isLatency(),
                        size && std::ranges::count(step.sizes, *size) != 0 ? *size : *judgedSize(series)});
        curve->isOfMeans = scale == SettingScale::Load && step.definition != Definition::RoundTripFromDue;
        auto x = parseReal(name.mapped());
        if (scale == SettingScale::Names) x = std::ranges::find(names, name.mapped()) - names.begin();
        if (scale == SettingScale::Load) {
            const auto load = loadBeside(run, series);
            x = load ? std::optional(load->bytesPerSecond) : std::nullopt;
        }
        if (const auto figure = figureOf(series, *curve); x && figure > 0)
            curve->values.push_back({name.mapped(), *x, run.idOf(series), *figure});
    }
    std::erase_if(curves, [](const SettingCurve& curve) { return curve.values.empty(); });
    for (auto& curve : curves) putInOrder(curve);
    return curves;
}

CoreLatencies coreLatenciesOf(const Run& run) {
    const std::string setting(key::cpu);
    if (std::ranges::count(variedSettingsOf(run), setting) == 0) return {};
    const auto curves = settingCurvesOf(run, setting);
    const auto curve = std::ranges::find(curves, true, &SettingCurve::isLatency);
    if (curve == curves.end()) return {};
    // Under --on NODE:cpu=all it is the last end that moves.
    const auto &one = run.series[curve->values.front().series].step,
               &other = run.series[curve->values.back().series].step;
    const bool lastMoves = one.ends.back().own.has(key::cpu) && one.ends.back().own != other.ends.back().own;
    CoreLatencies latencies{lastMoves ? one.to() : one.from()};
    for (const auto& value : curve->values) {
        const auto& ends = run.series[value.series].step.ends;
        for (const int cpu : (lastMoves ? ends.back() : ends.front()).cpus)
            latencies.byCpu[cpu] = Nanoseconds(value.figure);
    }
    return latencies;
}

// A few variants are best seen as curves over their sizes, if they have many.
std::vector<std::string> suitedSettingsOf(const Run& run) {
    constexpr std::size_t fewSizes = 3, fewVariants = 4;
    auto settings = variedSettingsOf(run);
    std::set<VariantLabel> variants;
    std::size_t sizes = 0;
    for (const auto& series : run.series) {
        variants.insert(series.step.variant);
        sizes = std::max(sizes, series.step.sizes.size());
    }
    const auto load = std::ranges::find(settings, std::string_view(key::loadRate));
    if (load != settings.end()) return {*load};
    if (sizes > fewSizes && variants.size() <= fewVariants) return {};
    if (settings.size() > 2) settings.resize(1);
    return settings;
}

} // namespace rdmascope
