// Asks the resolver whether a picker's choices are possible.
#pragma once

#include "core/planning/pickers.h"

namespace rdmascope {

// Why the plan would be refused after that change to it. `node` is the picker's, or empty.
std::optional<Failure> refusalAfter(const Run& preview, const std::string& node, const PlanEdit& change);

// Fills in each choice's refusal. The first choice must be the automatic one. Where no choice is possible,
// the fault lies with another setting, and the automatic choice's refusal is not held against any.
void addRefusals(PickerChoices& choices, const Run& preview, const std::string& node);

// Adds a chosen entry with this text unless one is chosen already.
PickerChoices withChosen(PickerChoices choices, const std::string& text);

} // namespace rdmascope
