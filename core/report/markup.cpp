#include "core/report/markup.h"

#include <map>

namespace rdmascope {

std::string markupText(std::string_view text) {
    static const std::map<char, const char*> entities{
        {'<', "&lt;"}, {'>', "&gt;"}, {'&', "&amp;"}, {'"', "&quot;"}, {'\'', "&#39;"}};
    std::string escaped;
    for (const char c : text) {
        if (entities.contains(c))
            escaped += entities.at(c);
        else
            escaped += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
    return escaped;
}

} // namespace rdmascope
