#include "core/planning/pattern.h"

namespace rdmascope {

bool hasManyPairs(const Variant& variant) {
    return variant.nodes.size() > 2 && patternOf(variant) != Pattern::First;
}

Settings settingsOfLoad(Settings settings) {
    for (const auto name : SettingNames{key::sizes, key::iters, key::cpu}) settings.erase(name);
    for (const auto& [own, usual] :
         {std::pair(key::loadSl, key::sl), std::pair(key::loadTclass, key::tclass)})
        if (settings.has(own)) valueOrThrow(settings.set(usual, settings.text(own)));
    return settings;
}

int roundsOf(const Plan& plan) {
    return plan.settings[key::rounds].value_or(plan.vary.empty() && plan.variants.size() < 2 ? 1 : 6);
}

} // namespace rdmascope
