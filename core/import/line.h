// One line of a log, without what mailers, launchers and terminals put around it.
#pragma once

#include "core/base/units.h"

#include <vector>

namespace rdmascope {

struct Line {
    std::size_t number = 0;
    std::string text;               // printable ASCII, with single spaces
    std::string lower;              // the same in lower case
    std::vector<std::string> words; // of `lower`
    bool unterminated = false;      // the text ends here without a line end, so perhaps in mid-number

    bool has(std::string_view part) const;
    std::optional<std::size_t> wordIndex(std::string_view word) const;
    std::string after(std::string_view lowerPart) const; // the rest of `text`; empty if the part is not there
};

// The lines that are not blank. Where several ranks or hosts print tables at once, each one's come together.
std::vector<std::pair<std::size_t, std::string>> cleanLines(std::string_view text);

Line makeLine(std::size_t number, std::string text);

// A size or a count: "1024" or "1,024".
std::optional<std::uint64_t> wholeNumber(std::string_view word);

// A command line that was echoed into the log.
struct EchoedCommand {
    std::string program;                // "osu_latency"
    std::vector<std::string> arguments; // the program's
    std::string text;                   // from the launcher on

    // Nothing unless the line runs a program whose name starts so.
    static std::optional<EchoedCommand> find(const Line& line, std::string_view programPrefix);

    bool hasOption(std::string_view name) const;
    std::string option(std::string_view name) const; // the value of "-s 8", "-s8" or "--size=8"
};

} // namespace rdmascope
