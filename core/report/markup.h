// Text within HTML and XML.
#pragma once

#include <string>
#include <string_view>

namespace rdmascope {

std::string markupText(std::string_view text);

} // namespace rdmascope
