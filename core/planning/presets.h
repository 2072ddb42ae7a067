// Ready-made plans for common questions.
#pragma once

#include "core/model/inventory.h"
#include "core/model/plan.h"

namespace rdmascope {

struct Preset {
    std::string_view name; // for --preset
    std::string_view title;
    std::string_view help;

    // Keeps the plan's nodes, path and site settings, and replaces what is measured.
    Result<Plan> (*apply)(Plan plan, const std::vector<Inventory>& nodes);
};

std::span<const Preset> presetTable();

// Nothing unless the plan has only verbs tests.
const Inventory* nodeWithoutNeededRdma(const Plan& plan, const std::vector<Inventory>& nodes);

} // namespace rdmascope
