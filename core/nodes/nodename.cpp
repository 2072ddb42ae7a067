#include "core/nodes/nodename.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

bool isPlainName(std::string_view name, std::string_view punctuation) {
    const auto allowed = [&](char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
               punctuation.find(c) != std::string_view::npos;
    };
    return !name.empty() && name.size() <= 255 && name[0] != '-' && name[0] != '.' &&
           std::ranges::all_of(name, allowed);
}

tl::unexpected<Failure> badNodeName(std::string_view text, std::string_view why) {
    std::string shown(text.substr(0, 60));
    std::ranges::replace_if(
        shown, [](char c) { return c < ' ' || c > '~'; }, '?');
    return fail(FailureKind::Usage, fmt::format("\"{}\" is not a node name: {}.", shown, why),
                "Write nodes as n01, n[01-16], user@host:port or @hostfile.");
}

} // namespace

std::string NodeName::text() const {
    const auto login = user.empty() ? user : user + "@";
    if (!port) return login + host;
    return contains(host, ":") ? fmt::format("{}[{}]:{}", login, host, *port)
                               : fmt::format("{}{}:{}", login, host, *port);
}

Result<NodeName> parseNodeName(std::string_view text) {
    NodeName name;
    auto host = text;
    if (const auto at = host.rfind('@'); at != std::string_view::npos) {
        name.user = host.substr(0, at);
        host.remove_prefix(at + 1);
        if (!isPlainName(name.user, "._-@") || name.user.starts_with('@')) // which would name a hostfile
            return badNodeName(text, "a user name has only letters, digits, dots, hyphens and underscores");
    }
    if (std::ranges::count(host, ':') == 1 || contains(host, "]:")) {
        const auto port = parseInteger(host.substr(host.rfind(':') + 1));
        if (!port || *port < 1 || *port > 65535) return badNodeName(text, "a port is from 1 to 65535");
        name.port = static_cast<int>(*port);
        host = host.substr(0, host.rfind(':'));
    }
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    if (host.starts_with('-')) return badNodeName(text, "it starts with a hyphen");
    if (!isPlainName(host, std::ranges::count(host, ':') > 1 ? ".:%" : "._-"))
        return badNodeName(text, "a host name has only letters, digits, dots, hyphens and underscores");
    // The resolver would take a bare number for an address.
    if (host.find_first_not_of("0123456789") == std::string_view::npos)
        return badNodeName(text, "it is only a number");
    name.host = host;
    return name;
}

} // namespace rdmascope
