// Names of enumerators, for files and messages. An enum takes part by having a namesOf() overload.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace rdmascope {

template <class Enum>
concept NamedEnum = requires(Enum value) {
    namesOf(value);
};

template <NamedEnum Enum>
constexpr std::string_view nameOf(Enum value) {
    return namesOf(value).at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
constexpr std::optional<Enum> enumNamed(std::string_view name) {
    const auto names = namesOf(Enum{});
    for (std::size_t i = 0; i < names.size(); ++i)
        if (name == names[i]) return static_cast<Enum>(i);
    return std::nullopt;
}

template <NamedEnum Enum>
constexpr auto everyValueOf() {
    std::array<Enum, namesOf(Enum{}).size()> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
    return values;
}

} // namespace rdmascope
