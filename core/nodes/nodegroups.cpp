// The lists of nodes that the user keeps: saved groups, and the aliases of ~/.ssh/config.
#include "core/base/text.h"
#include "core/nodes/home.h"
#include "core/nodes/nodelist.h"
#include "core/nodes/nodename.h"
#include "core/store/files.h"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

std::vector<std::string> includedFiles(const std::string& pattern) {
    const auto path =
        pattern.starts_with("~/") ? sshHome() / pattern.substr(2) : sshHome() / ".ssh" / pattern;
    glob_t found{};
    glob(path.c_str(), 0, nullptr, &found);
    std::vector<std::string> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    globfree(&found);
    return files;
}

void collectAliases(const std::string& file, std::set<std::string>& visited, std::set<std::string>& aliases) {
    std::error_code ignored;
    if (!visited.insert(std::filesystem::canonical(file, ignored)).second) return;
    for (const auto& line : split(readFile(file, Bytes{4U << 20U}).value_or(""), "\n")) {
        const auto words = split(line.substr(0, line.find('#')), " \t=\"");
        for (std::size_t i = 1; i < words.size(); ++i) {
            const auto keyword = lowerCase(words[0]);
            if (keyword == "host" && parseNodeName(words[i])) aliases.insert(words[i]);
            if (keyword == "include")
                for (const auto& next : includedFiles(words[i])) collectAliases(next, visited, aliases);
        }
    }
}

} // namespace

std::vector<std::string> nodeGroups() {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(groupFolder(), ignored))
        if (!contains(entry.path().filename().string(), ".")) names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

Result<void> saveNodeGroup(std::string_view name, const std::vector<std::string>& nodes) try {
    const auto file = groupFile(name);
    if (nodes.empty())
        return fail(FailureKind::Usage, "A group needs at least one node.", "Add nodes first.");
    std::string text = "hostname\n"; // so that a first node called "node" is not taken for the heading
    for (const auto& node : nodes) {
        auto parts = valueOrThrow(parseNodeName(node));
        const auto port = std::exchange(parts.port, {});
        text += port ? fmt::format("{} port={}\n", parts.text(), *port) : parts.text() + "\n";
    }
    std::error_code ignored;
    create_directories(file.parent_path(), ignored);
    return writeFile(file, text);
} catch (const Error& error) {
    return tl::unexpected(error.failure());
}

Result<void> deleteNodeGroup(std::string_view name) try {
    if (std::remove(groupFile(name).c_str()) == 0) return {};
    return tl::unexpected(systemFailure(fmt::format("delete the group {}", name)));
} catch (const Error& error) {
    return tl::unexpected(error.failure());
}

std::vector<std::string> sshAliases() {
    std::set<std::string> visited;
    std::set<std::string> aliases;
    collectAliases(sshHome() / ".ssh" / "config", visited, aliases);
    return {aliases.begin(), aliases.end()};
}

} // namespace rdmascope
