#include "core/model/ranges.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <set>

namespace rdmascope {
namespace {

// Collects the unit that follows the number.
std::optional<double> numberOf(std::string_view text, std::set<std::string>& units) {
    text = trim(text);
    if (const auto integer = parseInteger(text)) return static_cast<double>(*integer);
    const auto digits = std::min(text.find_first_not_of("0123456789."), text.size());
    if (digits != text.size()) units.emplace(trim(text.substr(digits)));
    return parseReal(text.substr(0, digits));
}

bool takesNumbers(const SettingSpec& spec) {
    return spec.type == SettingType::Integer || spec.has(SettingSpec::Amount) || spec.name == key::cpu ||
           spec.name == key::gid;
}

} // namespace

Result<std::vector<std::string>> expandRange(const SettingSpec& spec, const std::string& value,
                                             std::size_t most) {
    const auto dots = value.find("..");
    if (dots == std::string::npos || !takesNumbers(spec)) return std::vector{value};
    const auto refusal = [&](std::string_view why) {
        return fail(FailureKind::Usage, fmt::format("--vary: The range \"{}\" {}.", value, why),
                    "Write A..B, A..B:STEP or A..B:xFACTOR.");
    };
    const auto colon = value.find(':', dots);
    std::string stepText = spec.has(SettingSpec::Amount) ? "x2" : "1";
    if (contains(value, "%")) stepText = "10";
    if (colon != std::string::npos) stepText = trim(value.substr(colon + 1));
    const bool multiplies =
        stepText.starts_with('x') || stepText.starts_with('X') || stepText.starts_with('*');

    std::set<std::string> units;
    const auto first = numberOf(value.substr(0, dots), units);
    const auto last = numberOf(value.substr(dots + 2, colon - std::min(colon, dots + 2)), units);
    const auto step = numberOf(stepText.substr(multiplies ? 1 : 0), units);
    if (!first || !last || !step) return refusal("is not made of numbers");
    // There a number alone is seconds.
    if (spec.type == SettingType::Duration && parseReal(trim(value.substr(0, dots)))) units.emplace("s");
    if (units.size() > 1) return refusal("has different units");
    if (*last < *first || *step <= (multiplies ? 1 : 0)) return refusal("does not rise");

    std::vector<std::string> values;
    for (double number = *first; number <= *last * (1 + 1e-9);) {
        if (values.size() == most) return refusal(fmt::format("has more than the limit of {} values", most));
        values.push_back(fmt::format("{:.12g}{}", number, units.empty() ? "" : *units.begin()));
        number = multiplies ? number * *step : number + *step;
        if (number == 0) number = 1;
    }
    return values;
}

} // namespace rdmascope
