// What each picker offers, from the plan and what its nodes have. Pure.
#pragma once

#include "app/gui/state/plandraft.h"
#include "core/model/run.h"

namespace rdmascope {

struct PickerChoice {
    std::string text;
    std::string help;
    std::string refusal; // why it cannot be chosen; empty if it can
    bool chosen = false;
    PlanEdit apply; // nothing for a heading
};

using PickerChoices = std::vector<PickerChoice>;

// `preview` has the plan, the inventories and the automatic choices. `node` is empty for all nodes.
// Exactly one choice is chosen: a value that no choice stands for gets one of its own.
PickerChoices testChoices(const Run& preview, const std::string& node);
PickerChoices transportChoices(const Run& preview, const std::string& node);
PickerChoices pairsChoices(const Run& preview, const std::string& node);
PickerChoices portChoices(const Run& preview, const std::string& node);
PickerChoices gidChoices(const Run& preview, const std::string& node);
PickerChoices bindingChoices(const Run& preview, const std::string& node);

// Ready-made comparisons: "Compare these GIDs", "Near against far"…
PickerChoices varyChoices(const Run& preview);

// Those that the plan names, or else those that it would run.
std::vector<std::string> testsInEffect(const Run& preview);

// Why these nodes cannot run verbs; empty if they can.
std::string verbsRefusal(const Run& preview);

void choosePort(Plan& plan, const std::string& node, const std::string& device, int port);
void chooseInterface(Plan& plan, const std::string& node, const std::string& name);

// Adds a chosen entry with this text unless one is chosen already.
PickerChoices withChosen(PickerChoices choices, const std::string& text);

} // namespace rdmascope
