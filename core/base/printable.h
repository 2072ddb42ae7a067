// Text from a node or a file, made safe to show. Each character that a terminal would obey, or that would
// reorder the text around it, becomes a question mark. So does each byte that is not UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace rdmascope {

// Keeps tabs and line ends.
std::string printable(std::string_view text);

// For a name or a message, in which a line end could start a line that looks like ours.
std::string printableLine(std::string_view text);

} // namespace rdmascope
