#include "core/nodes/home.h"

#include "core/base/failure.h"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

std::string accountField(char* passwd::*field) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 16384> storage{};
    getpwuid_r(getuid(), &entry, storage.data(), storage.size(), &found);
    return found != nullptr ? entry.*field : "";
}

} // namespace

std::filesystem::path sshHome() {
    return accountField(&passwd::pw_dir);
}

std::string localUser() {
    return accountField(&passwd::pw_name);
}

std::filesystem::path groupFolder() {
    std::filesystem::path base = environmentValue("XDG_CONFIG_HOME");
    if (!base.is_absolute()) base = std::filesystem::path(environmentValue("HOME")) / ".config";
    return base / "rdmascope" / "groups";
}

std::filesystem::path groupFile(std::string_view name) {
    const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
    if (name.empty() || name.size() > 64 || !std::ranges::all_of(name, plain))
        throw Error(FailureKind::Usage,
                    "A group's name has up to 64 letters, digits, hyphens and underscores.",
                    "Choose a name such as rack-3.");
    return groupFolder() / name;
}

std::string environmentValue(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace rdmascope
