// A machine as `lstopo --of xml` describes it.
#pragma once

#include "core/model/failure.h"
#include "core/model/inventory.h"

namespace rdmascope {

bool looksLikeHwloc(std::string_view text);

// Refuses, by its version, a format newer than libhwloc reads.
Result<Inventory> readHwloc(const std::string& xml);

} // namespace rdmascope
