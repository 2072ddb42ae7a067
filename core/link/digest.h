// The hashes that name agents and hide host names.
#pragma once

#include <string>
#include <string_view>

namespace rdmascope {

std::string sha256Hex(std::string_view bytes);

// A host's name as HashKnownHosts writes it, with a fresh salt.
std::string hashedHostName(std::string_view name);

} // namespace rdmascope
