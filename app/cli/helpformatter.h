// Help whose descriptions wrap in their column.
#pragma once

#include <CLI/CLI.hpp>

namespace rdmascope {

class HelpFormatter : public CLI::Formatter {
public:
    std::string make_option(const CLI::Option* option, bool positional) const override;
};

} // namespace rdmascope
