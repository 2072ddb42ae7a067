// The digest that names content: agents, sockets and approvals.
#pragma once

#include <string>
#include <string_view>

namespace rdmascope {

std::string sha256Hex(std::string_view bytes);

} // namespace rdmascope
