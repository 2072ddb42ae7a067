#include "app/cli/wrapping.h"

#include "core/base/printable.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <sstream>

namespace rdmascope {
namespace {

bool isUnit(const std::string& word) {
    const auto figure = "1 " + word;
    return !word.empty() && (parseTime(figure) || parseBytes(figure) || parseRate(figure));
}

// A figure keeps its unit on its line.
std::vector<std::string> wordsOfProse(std::string_view text) {
    std::vector<std::string> words;
    for (const auto& word : split(text, " ")) {
        const bool followsNumber =
            !words.empty() && std::isdigit(static_cast<unsigned char>(words.back().back())) != 0;
        if (followsNumber && isUnit(word.substr(0, word.find_first_of(",.;:)"))))
            words.back() += " " + word;
        else
            words.push_back(word);
    }
    return words;
}

// A space within single quotes belongs to its word.
std::vector<std::string> wordsOfCommand(std::string_view command) {
    std::vector<std::string> words(1);
    bool quoted = false;
    for (std::size_t at = 0; at < command.size(); ++at) {
        const bool escaped = !quoted && at != 0 && command[at - 1] == '\\';
        if (command[at] == '\'' && !escaped) quoted = !quoted;
        if (command[at] == ' ' && !quoted)
            words.emplace_back();
        else
            words.back() += command[at];
    }
    return words;
}

std::string fillLines(const std::vector<std::string>& words, std::string_view lead, std::size_t hang,
                      std::size_t width, std::string_view continuation) {
    std::string text, line(lead);
    for (bool first = true; const auto& word : words) {
        if (!first && charactersIn(line) + 1 + charactersIn(word) + continuation.size() > width) {
            text.append(line).append(continuation).push_back('\n');
            line.assign(hang, ' ');
        } else if (!first) {
            line += ' ';
        }
        line += word;
        first = false;
    }
    return text + line + '\n';
}

} // namespace

std::size_t widthOf(std::FILE* stream) {
    constexpr std::size_t narrowest = 40;
    const auto* columns = std::getenv("COLUMNS");
    if (const auto chosen = parseInteger(columns ? columns : ""); chosen > 0)
        return std::max<std::size_t>(*chosen, narrowest);
    winsize size{};
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return SIZE_MAX;
    return std::max<std::size_t>(size.ws_col, narrowest);
}

std::size_t charactersIn(std::string_view text) {
    return std::ranges::count_if(
        text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; });
}

std::string wrapped(std::string_view text, std::string_view lead, std::size_t hang, std::size_t width) {
    const auto line = printableLine(text);
    if (charactersIn(lead) + charactersIn(line) <= width) return std::string(lead) + line + '\n';
    return fillLines(wordsOfProse(line), lead, hang, width, "");
}

std::string wrappedCommand(std::string_view command, std::string_view lead, std::size_t hang) {
    return fillLines(wordsOfCommand(printableLine(command)), lead, hang, widthOf(), " \\");
}

std::string fitted(std::string_view lines, std::size_t width) {
    std::string text;
    std::istringstream input{std::string(lines)};
    for (std::string line; std::getline(input, line);) {
        const auto start = std::min(line.find_first_not_of(" │├└─"), line.size());
        const auto lead = line.substr(0, start);
        text += charactersIn(line) <= width
                    ? line + '\n'
                    : wrapped(line.substr(start), lead, start == 0 ? 0 : charactersIn(lead) + 2, width);
    }
    return text;
}

void tell(std::string_view text) {
    std::fputs(wrapped(text, "", 0, widthOf(stderr)).c_str(), stderr);
}

} // namespace rdmascope
