#include "core/model/portid.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace rdmascope {

PortId PortId::parse(std::string_view text) {
    constexpr int mostPorts = 255;
    const auto colon = text.rfind(':');
    if (colon == std::string_view::npos) return {std::string(text)};
    const auto number = parseInteger(text.substr(colon + 1)).value_or(0);
    if (number < 1 || number > mostPorts) return {std::string(text)};
    return {std::string(text.substr(0, colon)), static_cast<int>(number)};
}

std::string PortId::text() const {
    return number == 0 ? device : fmt::format("{}:{}", device, number);
}

} // namespace rdmascope
