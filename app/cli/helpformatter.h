// Help whose descriptions wrap in their column.
#pragma once

#include <CLI/CLI.hpp>

namespace rdmascope {

class HelpFormatter : public CLI::Formatter {
public:
    std::string make_option(const CLI::Option* option, bool positional) const override;
    std::string make_subcommand(const CLI::App* command) const override;
    std::string make_description(const CLI::App* command) const override;
    std::string make_footer(const CLI::App* command) const override;
};

} // namespace rdmascope
