// Text that fits the terminal.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace rdmascope {

// $COLUMNS, else the terminal's. What goes to a file or a pipe has no limit, so that a line stays one line.
std::size_t widthOf(std::FILE* stream = stdout);

std::size_t charactersIn(std::string_view text);

// Each is made printable and ends with a line end. `lead` begins the first line, and later lines are indented
// by `hang`.
std::string wrapped(std::string_view text, std::string_view lead = "", std::size_t hang = 0,
                    std::size_t width = widthOf());
// Its lines end in a backslash, so that it can still be pasted.
std::string wrappedCommand(std::string_view command, std::string_view lead, std::size_t hang);

// Each line of a tree or a list, wrapped below its own start.
std::string fitted(std::string_view lines, std::size_t width = widthOf());

// A message on stderr.
void tell(std::string_view text);

} // namespace rdmascope
