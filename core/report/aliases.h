// Stand-ins for the names, addresses and GUIDs in a text. The same thing always gets the same one.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rdmascope {

class Aliases {
public:
    // Names cannot be told from other words, so all are learnt before anything is replaced.
    void learnHost(std::string_view host); // with or without its domain
    void learnUser(std::string_view user);
    void learnTarget(std::string_view target); // "[user@]host[:port]"
    void learnFrom(std::string_view text);     // those in "user@host" and "/home/user"
    void learnName(std::string_view name, std::string_view kind);

    std::string aliasOf(std::string_view name, std::string_view kind); // which learns it if need be

    // Addresses that shared a prefix still share one of that length, so subnets tell the same story.
    std::string replaced(std::string_view text);

private:
    struct Match {
        std::size_t length = 0;
        std::string alias;
    };

    std::optional<Match> nameAt(std::string_view lower, std::size_t at);
    std::optional<Match> ipv4At(std::string_view lower, std::size_t at);
    std::optional<Match> ipv6At(std::string_view lower, std::size_t at);
    std::optional<Match> identifierAt(std::string_view lower, std::size_t at);
    std::string mappedIpv4(std::string address); // these two work on the bytes
    std::string mappedBits(const std::string& address, std::size_t keptBytes, std::string_view model);

    std::map<std::string, std::string, std::less<>> m_names;
    std::vector<std::size_t> m_lengths; // of those names, the longest first
    std::map<std::string, std::size_t, std::less<>> m_counts;
    std::map<std::string, bool> m_flips; // by the bits that lead to each branch
    std::map<std::string, std::size_t> m_identifiers;
};

} // namespace rdmascope
