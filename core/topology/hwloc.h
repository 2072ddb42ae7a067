// A machine as `lstopo --of xml` describes it.
#pragma once

#include "core/base/failure.h"
#include "core/model/inventory.h"

namespace rdmascope {

struct HwlocMachine {
    Inventory inventory;
    std::map<std::string, Rate> linkRates; // by PCI address: hwloc keeps neither the generation nor the width
};

bool looksLikeHwloc(std::string_view text);

// Refuses, by its version, a format newer than libhwloc reads.
Result<HwlocMachine> readHwloc(const std::string& xml);

} // namespace rdmascope
