#include "core/planning/pattern.h"

namespace rdmascope {

bool hasManyPairs(const Variant& variant) {
    return variant.nodes.size() > 2 && patternOf(variant) != Pattern::First;
}

int roundsOf(const Plan& plan) {
    return plan.settings[key::rounds].value_or(plan.vary.empty() && plan.variants.size() < 2 ? 1 : 6);
}

} // namespace rdmascope
