#include "app/cli/helpformatter.h"

#include "core/base/text.h"

namespace rdmascope {

std::string HelpFormatter::make_option(const CLI::Option* option, bool positional) const {
    constexpr std::size_t column = 30, width = 100;
    std::string text, line = "  " + option->get_name(positional);
    if (!positional && !option->get_snames().empty())
        line = "  -" + option->get_snames().front() + ", " + option->get_name();
    if (!positional && option->get_expected_min() > 0) line += " " + option->get_type_name();
    if (line.size() >= column) text = std::exchange(line, "") + '\n';
    for (const auto& word : split(option->get_description())) {
        if (line.size() + word.size() >= width) text += std::exchange(line, "") + '\n';
        line.resize(std::max(line.size() + 1, column), ' ');
        line += word;
    }
    return text + line + '\n';
}

} // namespace rdmascope
