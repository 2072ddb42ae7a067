#include "core/planning/pickers/refusals.h"

#include "core/planning/resolve.h"

#include <algorithm>

namespace rdmascope {
namespace {

constexpr std::size_t mostNodesTried = 64; // since each of some hundred choices is resolved for all of them

// The plan without its variants, between the picker's node and the others that have answered.
Plan planToTry(const Run& preview, const std::string& node) {
    Plan plan{.settings = preview.plan.settings, .perNode = preview.plan.perNode};
    if (preview.inventory(node)) plan.nodes.push_back(node);
    for (const auto& inventory : preview.nodes)
        if (inventory.node != node && plan.nodes.size() < mostNodesTried)
            plan.nodes.push_back(inventory.node);
    plan.settings.choose(key::pairs, Pattern::OneToAll);
    return plan;
}

} // namespace

std::optional<Failure> refusalAfter(const Run& preview, const std::string& node, const PlanEdit& change) {
    auto plan = planToTry(preview, node);
    change(plan);
    return firstRefusal(variantsOf(plan).front(), preview.nodes);
}

void addRefusals(PickerChoices& choices, const Run& preview, const std::string& node) {
    bool anyIsPossible = false;
    for (auto& choice : choices) {
        if (!choice.apply) continue;
        if (const auto refusal = refusalAfter(preview, node, choice.apply))
            choice.refusal = refusal->message();
        else
            anyIsPossible = true;
    }
    if (anyIsPossible) return;
    const auto ofAnotherSetting = choices.front().refusal;
    for (auto& choice : choices)
        if (choice.refusal == ofAnotherSetting) choice.refusal.clear();
}

PickerChoices withChosen(PickerChoices choices, const std::string& text) {
    if (std::ranges::count(choices, true, &PickerChoice::chosen) == 0)
        choices.insert(choices.begin(), {.text = text, .chosen = true, .apply = [](Plan&) {}});
    return choices;
}

} // namespace rdmascope
