#include "core/report/aliases.h"

#include "core/base/text.h"
#include "core/model/plan.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

constexpr std::string_view decimalDigits = "0123456789";
constexpr std::string_view hexDigits = "0123456789abcdef";
constexpr std::string_view lettersAndDigits = "abcdefghijklmnopqrstuvwxyz0123456789";
constexpr std::string_view nameCharacters = "abcdefghijklmnopqrstuvwxyz0123456789._-";

// Before the start, the index has wrapped around and is past the end too.
bool isAt(std::string_view text, std::size_t index, std::string_view characters) {
    return index < text.size() && contains(characters, text.substr(index, 1));
}

std::string_view runOf(std::string_view text, std::size_t at, std::string_view characters,
                       std::size_t most = 255) {
    const auto rest = text.substr(at, most);
    return rest.substr(0, rest.find_first_not_of(characters));
}

std::string_view withoutFinalDots(std::string_view text) {
    return text.substr(0, text.find_last_not_of('.') + 1);
}

std::optional<std::string> addressBytes(int family, std::string_view text) {
    std::string bytes(family == AF_INET ? 4 : 16, '\0');
    return inet_pton(family, std::string(text).c_str(), bytes.data()) == 1 ? std::optional(bytes)
                                                                           : std::nullopt;
}

std::string addressText(const std::string& bytes) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    return inet_ntop(bytes.size() == 4 ? AF_INET : AF_INET6, bytes.data(), text.data(), text.size());
}

} // namespace

void Aliases::learnName(std::string_view name, std::string_view kind) {
    const auto lower = lowerCase(trim(name));
    if (lower.empty() || m_names.contains(lower)) return;
    auto& count = m_counts[std::string(kind)];
    std::string alias;
    do alias = fmt::format("{}-{}", kind, ++count);
    while (lowerCase(alias) == lower || m_names.contains(lowerCase(alias)));
    m_names[lower] = alias;
    if (std::ranges::count(m_lengths, lower.size()) == 0) m_lengths.push_back(lower.size());
    std::ranges::sort(m_lengths, std::greater());
}

std::string Aliases::aliasOf(std::string_view name, std::string_view kind) {
    learnName(name, kind);
    const auto found = m_names.find(lowerCase(trim(name)));
    return found == m_names.end() ? "" : found->second;
}

void Aliases::learnHost(std::string_view host) {
    if (host.empty() || isLocalNode(host) || host == "localhost" || addressBytes(AF_INET, host) ||
        contains(host, ":"))
        return;
    const auto name = host.substr(0, host.find('.'));
    learnName(name, "node");
    if (name.size() + 1 < host.size()) learnName(host.substr(name.size() + 1), "domain");
    // How it starts in a range, such as "gpu[01-16]".
    if (const auto stem = name.substr(0, name.find_last_not_of(decimalDigits) + 1);
        !stem.empty() && stem != name) {
        learnName(std::string(stem) + "[", "range");
        m_names[lowerCase(stem) + "["] = "nodes[";
    }
}

void Aliases::learnUser(std::string_view user) {
    if (user != "root") learnName(user, "user"); // which names nobody
}

void Aliases::learnTarget(std::string_view target) {
    if (const auto at = target.rfind('@'); at != std::string_view::npos) {
        learnUser(target.substr(0, at));
        target.remove_prefix(at + 1);
    }
    if (std::ranges::count(target, ':') < 2) learnHost(target.substr(0, target.find(':')));
}

void Aliases::learnFrom(std::string_view text) {
    const auto lower = lowerCase(text);
    for (const std::string_view folder : {"/home/", "/users/"})
        for (auto at = lower.find(folder); at != std::string::npos; at = lower.find(folder, at + 1))
            if (const auto name = withoutFinalDots(runOf(lower, at + folder.size(), nameCharacters));
                name != "users")
                learnUser(name);
    for (auto at = lower.find('@'); at != std::string::npos; at = lower.find('@', at + 1)) {
        const auto host = withoutFinalDots(runOf(lower, at + 1, nameCharacters));
        auto start = at;
        while (isAt(lower, start - 1, nameCharacters)) --start;
        // Not a package's version, nor the name of an SSH algorithm.
        if (start == at || host.empty() || host == "openssh.com" ||
            (isAt(host, 0, decimalDigits) && !addressBytes(AF_INET, host)))
            continue;
        learnUser(lower.substr(start, at - start));
        learnHost(host);
    }
}

// A name is a whole word. One like "gpu07" is no part of any other word, so it counts in "gpu07ib" too.
std::optional<Aliases::Match> Aliases::nameAt(std::string_view lower, std::size_t at) {
    for (const auto length : m_lengths) {
        const auto found = m_names.find(lower.substr(at, length));
        if (found == m_names.end()) continue;
        const auto& name = found->first;
        const bool distinctive =
            name.size() > 3 && name.find_first_of(decimalDigits) != std::string::npos && !parseInteger(name);
        const auto end = at + name.size();
        const bool starts = distinctive || !isAt(lower, at - 1, lettersAndDigits);
        const bool ends =
            name.ends_with('[') || !isAt(lower, end, distinctive ? decimalDigits : lettersAndDigits);
        if (starts && ends) return Match{name.size(), found->second};
    }
    return std::nullopt;
}

// The first address to reach a branch takes the model's bit there, and all others follow from that. So the
// result depends on the order of the addresses and on where they part, and on nothing else about them.
std::string Aliases::mappedBits(const std::string& address, std::size_t keptBytes, std::string_view model) {
    auto mapped = address;
    auto path = fmt::format("{} {}", address.size(), address.substr(0, keptBytes));
    for (auto bit = keptBytes * 8; bit < address.size() * 8; ++bit) {
        const auto mask = 0x80U >> (bit % 8);
        const auto bitOf = [&](std::string_view bytes) {
            return (static_cast<unsigned char>(bytes[bit / 8]) & mask) != 0;
        };
        if (m_flips.try_emplace(path, bitOf(address) != bitOf(model)).first->second)
            mapped[bit / 8] = static_cast<char>(static_cast<unsigned char>(mapped[bit / 8]) ^ mask);
        path += bitOf(address) ? '1' : '0';
    }
    return mapped;
}

std::string Aliases::mappedIpv4(std::string address) {
    if (address[0] == '\0' || address[0] == '\x7f' || address[0] == '\xff') return address;
    static const auto model = addressBytes(AF_INET, "198.18.0.129").value_or(""); // set aside for benchmarks
    return mappedBits(address, address.starts_with("\xa9\xfe") ? 2 : 0, model);
}

std::optional<Aliases::Match> Aliases::ipv4At(std::string_view lower, std::size_t at) {
    if (isAt(lower, at - 1, decimalDigits) ||
        (isAt(lower, at - 1, ".") && isAt(lower, at - 2, decimalDigits)))
        return std::nullopt;
    auto text = runOf(lower, at, "0123456789.", 32);
    while (std::ranges::count(text, '.') > 3) text = text.substr(0, text.rfind('.'));
    const auto address = text.size() < 7 ? std::nullopt : addressBytes(AF_INET, text);
    return address ? std::optional(Match{text.size(), addressText(mappedIpv4(*address))}) : std::nullopt;
}

std::optional<Aliases::Match> Aliases::ipv6At(std::string_view lower, std::size_t at) {
    if (isAt(lower, at - 1, lettersAndDigits)) return std::nullopt;
    auto text = withoutFinalDots(runOf(lower, at, "0123456789abcdef:.", 64));
    if (text.ends_with(':') && !text.ends_with("::")) text.remove_suffix(1);
    const auto address = text.size() < 5 ? std::nullopt : addressBytes(AF_INET6, text);
    if (!address || isAt(lower, at + text.size(), lettersAndDigits)) return std::nullopt;
    static const auto model = addressBytes(AF_INET6, "2001:db8::81").value_or(""); // set aside for documents
    if (address->starts_with(std::string(10, '\0')))
        return Match{text.size(), addressText(address->substr(0, 12) + mappedIpv4(address->substr(12)))};
    return Match{text.size(),
                 addressText(mappedBits(*address, address->starts_with("\xfe\x80") ? 8 : 0, model))};
}

// GUIDs, MAC addresses and boot IDs, however they are grouped. The stand-in is a number in the same form.
std::optional<Aliases::Match> Aliases::identifierAt(std::string_view lower, std::size_t at) {
    static constexpr auto forms = std::to_array<std::string_view>(
        {"########-####-####-####-############",
         "##:##:##:##:##:##:##:##:##:##:##:##:##:##:##:##:##:##:##:##", "##:##:##:##:##:##:##:##",
         "####:####:####:####", "##:##:##:##:##:##", "##-##-##-##-##-##", "################",
         "###############", "##############", "#############", "############"});
    const auto before = lower.substr(0, at);
    const bool announced = before.ends_with("0x") || before.ends_with("enx"); // an interface named by its MAC
    if (!announced && isAt(lower, at - 1, lettersAndDigits)) return std::nullopt;
    for (const auto form : forms) {
        const auto text = lower.substr(at, form.size());
        const auto fits = [](char wanted, char c) {
            return wanted == '#' ? contains(hexDigits, {&c, 1}) : wanted == c;
        };
        if (!std::ranges::equal(form, text, fits) || isAt(lower, at + form.size(), lettersAndDigits))
            continue;
        if (!announced && form.size() < 16) continue; // a plain number
        auto digits = join(split(text, ":-"), "");
        digits.erase(0, digits.find_first_not_of('0'));
        if (digits.empty()) return std::nullopt;
        auto number = m_identifiers.try_emplace(digits, m_identifiers.size() + 1).first->second;
        Match match{form.size(), std::string(form)};
        for (auto place = match.alias.rbegin(); place != match.alias.rend(); ++place)
            if (*place == '#') *place = hexDigits[std::exchange(number, number / 16) % 16];
        return match;
    }
    return std::nullopt;
}

std::string Aliases::replaced(std::string_view text) {
    const auto lower = lowerCase(text);
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        auto match = nameAt(lower, at);
        if (isAt(lower, at, "0123456789abcdef:"))
            for (const auto find : {&Aliases::ipv6At, &Aliases::identifierAt, &Aliases::ipv4At})
                if (auto found = (this->*find)(lower, at);
                    found && (!match || found->length > match->length)) {
                    match = std::move(found);
                    break;
                }
        result += match ? match->alias : std::string(1, text[at]);
        at += match ? match->length : 1;
    }
    return result;
}

} // namespace rdmascope
