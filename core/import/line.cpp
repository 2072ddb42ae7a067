#include "core/import/line.h"

#include "core/base/text.h"

#include <algorithm>
#include <map>

namespace rdmascope {
namespace {

// No tool prints anything but ASCII, so byte-order marks, no-break spaces and the like are white space.
std::string plainText(std::string_view raw) {
    std::string text;
    for (std::size_t i = 0; i < raw.size(); ++i) {
        if (raw.substr(i).starts_with("\x1b["))
            for (i += 2; i < raw.size() && raw[i] < '@';) ++i; // a colour, up to its final letter
        else if (raw[i] > ' ' && raw[i] <= '~')
            text += raw[i];
        else if (raw[i] != '\0' && !text.ends_with(' '))
            text += ' ';
    }
    return text;
}

std::string_view unquoted(std::string_view text) {
    return trim(text.substr(std::min(text.find_first_not_of("> "), text.size())));
}

// Sets mpirun's "[1,0]<stdout>:" apart from what follows, like the labels of srun and pdsh.
std::string withTagAsWord(std::string_view text) {
    for (const std::string_view stream : {"<stdout>:", "<stderr>:"})
        if (const auto at = text.find(stream); at != std::string_view::npos) {
            const auto rank = text.rfind('[', at);
            const auto tag = rank == std::string_view::npos ? "" : text.substr(rank, at - rank);
            const auto label = contains(tag, ",") && !contains(tag, " ") ? std::string(tag) + ": " : "";
            return label + std::string(trim(text.substr(at + stream.size())));
        }
    return std::string(text);
}

std::string_view sourceLabel(std::string_view text) {
    const auto first = text.substr(0, text.find(' '));
    return first.ends_with(':') && std::ranges::count(first, ':') == 1 ? first : "";
}

void groupBySource(std::vector<std::pair<std::size_t, std::string>>& lines) {
    std::map<std::string, std::size_t, std::less<>> order;
    for (const auto& [number, text] : lines)
        if (const auto label = sourceLabel(text);
            !label.empty() && (contains(text, "#bytes") || contains(text, "# Size")))
            order.emplace(label, order.size());
    if (order.size() < 2) return;
    std::ranges::stable_sort(lines, {}, [&](const auto& line) {
        const auto found = order.find(sourceLabel(line.second));
        return found == order.end() ? order.size() : found->second;
    });
}

std::string_view baseName(std::string_view word) {
    return word.substr(word.find_last_of("/\"") + 1);
}

} // namespace

bool Line::has(std::string_view part) const {
    return contains(lower, part);
}

std::optional<std::size_t> Line::wordIndex(std::string_view word) const {
    const auto found = std::ranges::find(words, word);
    return found == words.end() ? std::nullopt : std::optional<std::size_t>(found - words.begin());
}

std::string Line::after(std::string_view lowerPart) const {
    const auto at = lower.find(lowerPart);
    return at == std::string::npos ? "" : std::string(trim(text.substr(at + lowerPart.size())));
}

std::vector<std::pair<std::size_t, std::string>> cleanLines(std::string_view text) {
    constexpr std::size_t longestLine = 1U << 16U;
    std::vector<std::pair<std::size_t, std::string>> lines;
    const char counted = contains(text, "\n") ? '\n' : '\r';
    for (std::size_t number = 1; !text.empty();) {
        const auto end = static_cast<std::size_t>(
            std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin());
        if (auto line = withTagAsWord(unquoted(plainText(text.substr(0, std::min(end, longestLine)))));
            !line.empty())
            lines.emplace_back(number, std::move(line));
        if (end < text.size() && text[end] == counted) ++number;
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    groupBySource(lines);
    return lines;
}

Line makeLine(std::size_t number, std::string text) {
    Line line{.number = number, .text = std::move(text)};
    line.lower = lowerCase(line.text);
    line.words = split(line.lower, " ;|");
    return line;
}

std::optional<std::uint64_t> wholeNumber(std::string_view word) {
    std::string digits;
    for (std::size_t i = 0; i < word.size(); ++i) {
        if (word[i] >= '0' && word[i] <= '9')
            digits += word[i];
        else if (word[i] != ',' || (word.size() - i) % 4 != 0)
            return std::nullopt;
    }
    return parseInteger(digits);
}

std::optional<EchoedCommand> EchoedCommand::find(const Line& line, std::string_view programPrefix) {
    if (!line.has(programPrefix)) return std::nullopt;
    const auto words = split(line.text);
    const auto program = std::ranges::find_if(words, [&](const std::string& word) {
        const auto name = lowerCase(baseName(word));
        return name.starts_with(programPrefix) && name.find_first_of(".:[(") == std::string::npos;
    });
    if (program == words.end()) return std::nullopt;
    const auto start = std::find_if(words.begin(), program, [](const std::string& word) {
        const auto name = baseName(word);
        return name.ends_with("run") || name.starts_with("mpiexec") || name == "numactl" || name == "taskset";
    });
    return EchoedCommand{.program = lowerCase(baseName(*program)),
                         .arguments = {program + 1, words.end()},
                         .text = join({start, words.end()}, " ")};
}

bool EchoedCommand::hasOption(std::string_view name) const {
    return std::ranges::any_of(arguments, [&](const std::string& word) { return word.starts_with(name); });
}

std::string EchoedCommand::option(std::string_view name) const {
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
        if (*word == name) return word + 1 == arguments.end() ? "" : word[1];
        if (word->starts_with(name)) return word->substr(name.size() + ((*word)[name.size()] == '=' ? 1 : 0));
    }
    return {};
}

} // namespace rdmascope
