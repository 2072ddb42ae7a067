// Values of the model with a marker in every text. They are built without naming a field, so a field that is
// added later gets one too.
#pragma once

#include "core/model/run.h"

namespace rdmascope::test {

inline const std::string marker = "zqsecret";

template <class T>
T planted(int depth = 0);

// Initialises a field of any type.
struct PlantedField {
    int depth = 0;

    template <class T>
    operator T() const { // NOLINT(google-explicit-constructor)
        return planted<T>(depth);
    }
};

template <class T, class... Fields>
constexpr std::size_t fieldCount() {
    if constexpr (requires { T{Fields{}..., PlantedField{}}; })
        return fieldCount<T, Fields..., PlantedField>();
    else
        return sizeof...(Fields);
}

// Each setting that takes the marker in some form.
inline Settings plantedSettings() {
    Settings settings;
    const std::array values{marker, marker + "=" + marker, "UCX_TLS=" + marker, "btl_base=/" + marker};
    for (const auto& spec : settingTable())
        for (const auto& value : values) static_cast<void>(settings.set(spec.name, value));
    return settings;
}

// An optional can be made from a PlantedField in two ways. GCC warns of that, though both give the same
// value.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"

template <class T>
T planted(int depth) {
    constexpr int deepest = 12; // a series holds series
    if constexpr (std::is_same_v<T, std::string>) {
        return marker;
    } else if constexpr (std::is_same_v<T, Settings>) {
        return plantedSettings();
    } else if constexpr (std::is_same_v<T, Varied>) {
        return {key::setup, {marker + "1", marker + "2"}};
    } else if constexpr (requires { typename T::mapped_type; }) {
        return {{planted<typename T::key_type>(depth), planted<typename T::mapped_type>(depth)}};
    } else if constexpr (requires(T items) { items.emplace_back(); }) {
        return depth < deepest ? T(1, planted<typename T::value_type>(depth)) : T();
    } else if constexpr (requires(T item) { item.has_value(); }) {
        return planted<typename T::value_type>(depth);
    } else if constexpr (std::is_aggregate_v<T>) {
        const auto fill = [&]<std::size_t... Index>(std::index_sequence<Index...>) {
            return T{(static_cast<void>(Index), PlantedField{depth + 1})...};
        };
        return fill(std::make_index_sequence<fieldCount<T>()>());
    } else {
        return {};
    }
}

#pragma GCC diagnostic pop

} // namespace rdmascope::test
