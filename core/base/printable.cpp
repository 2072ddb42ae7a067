#include "core/base/printable.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

namespace rdmascope {
namespace {

struct Utf8Character {
    char32_t code = 0;
    std::size_t length = 1;
};

// Nothing where the bytes are not the shortest UTF-8 form of a character.
std::optional<Utf8Character> firstCharacter(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) return Utf8Character{.code = lead};
    if (length == 1 || length > 4 || length > text.size()) return std::nullopt;
    char32_t code = lead & (0x7fU >> length);
    for (const unsigned char byte : text.substr(1, length - 1)) {
        if (std::countl_one(byte) != 1) return std::nullopt;
        code = (code << 6U) | (byte & 0x3fU);
    }
    constexpr std::array<char32_t, 5> leastOfLength{0, 0, 0x80, 0x800, 0x10000};
    if (code < leastOfLength.at(length)) return std::nullopt;
    return Utf8Character{code, length};
}

bool isControlCharacter(char32_t code) {
    struct Range {
        char32_t first;
        char32_t last;
    };
    static constexpr auto ranges = std::to_array<Range>({
        {0x00, 0x08},     // C0, before the tab
        {0x0b, 0x1f},     // C0, after the line feed
        {0x7f, 0x9f},     // DEL and C1
        {0x061c, 0x061c}, // the Arabic letter mark
        {0x200e, 0x200f}, // marks of direction
        {0x2028, 0x202e}, // line and paragraph separators, embeddings and overrides
        {0x2066, 0x2069}, // isolates
    });
    return std::ranges::any_of(ranges,
                               [&](Range range) { return code >= range.first && code <= range.last; });
}

} // namespace

std::string printable(std::string_view text) {
    std::string safe;
    safe.reserve(text.size());
    while (!text.empty()) {
        const auto character = firstCharacter(text);
        const auto length = character ? character->length : 1;
        if (character && !isControlCharacter(character->code))
            safe += text.substr(0, length);
        else
            safe += '?';
        text.remove_prefix(length);
    }
    return safe;
}

std::string printableLine(std::string_view text) {
    auto safe = printable(text);
    std::ranges::replace(safe, '\n', '?');
    return safe;
}

} // namespace rdmascope
