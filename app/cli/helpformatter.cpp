#include "app/cli/helpformatter.h"

#include "app/cli/wrapping.h"

namespace rdmascope {
namespace {

std::size_t helpWidth() {
    constexpr std::size_t usual = 80, widest = 110;
    return widthOf() == SIZE_MAX ? usual : std::min(widthOf(), widest);
}

std::string helpEntry(std::string name, const std::string& description, std::size_t column) {
    std::string text;
    if (name.size() >= column) text = std::exchange(name, "") + '\n';
    name.resize(column, ' ');
    return text + wrapped(description, name, column, helpWidth());
}

} // namespace

std::string HelpFormatter::make_option(const CLI::Option* option, bool positional) const {
    auto name = "  " + option->get_name(positional);
    if (!positional && !option->get_snames().empty())
        name = "  -" + option->get_snames().front() + ", " + option->get_name();
    // CLI11 adds what its checks allow, after a colon.
    if (const auto type = option->get_type_name(); !positional && option->get_expected_min() > 0)
        name += " " + (type.starts_with("NODE:") ? type : type.substr(0, type.find(':')));
    return helpEntry(name, option->get_description(), 26);
}

std::string HelpFormatter::make_subcommand(const CLI::App* command) const {
    return helpEntry("  " + command->get_name(), command->get_description(), 14);
}

std::string HelpFormatter::make_description(const CLI::App* command) const {
    return wrapped(command->get_description(), "", 0, helpWidth());
}

std::string HelpFormatter::make_footer(const CLI::App* command) const {
    return "\n" + fitted(command->get_footer(), helpWidth());
}

} // namespace rdmascope
