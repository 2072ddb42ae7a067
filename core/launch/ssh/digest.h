// The hash that hides host names.
#pragma once

#include <string>
#include <string_view>

namespace rdmascope {

// A host's name as HashKnownHosts writes it, with a fresh salt.
std::string hashedHostName(std::string_view name);

} // namespace rdmascope
