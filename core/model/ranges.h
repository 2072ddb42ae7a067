// Ranges among the values of --vary.
#pragma once

#include "core/model/settings.h"

namespace rdmascope {

// "1..64" doubles an amount, and counts any other number. "10..50:10" adds, and "1..64:x4" multiplies. A unit
// may follow the numbers, as in "10..90:20%". Any other value stands for itself.
Result<std::vector<std::string>> expandRange(const SettingSpec& spec, const std::string& value,
                                             std::size_t most);

} // namespace rdmascope
