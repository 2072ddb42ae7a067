// Reading the kernel's small files. One that is missing or unreadable is empty.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace rdmascope::sysfs {

using Path = std::filesystem::path;

// Whether this is the running system, which system calls and libraries can be asked about too.
inline bool isLive(const Path& root) {
    return root == "/";
}

std::string text(const Path& file); // trimmed
std::optional<int> integer(const Path& file);
std::optional<double> leadingNumber(std::string_view line); // of "16.0 GT/s PCIe"
bool has(const Path& file);
std::string linkName(const Path& link); // the last part of its target

std::vector<std::string> names(const Path& folder); // "eth2" before "eth10"

// The rest of the first line that starts with the key and the separator.
std::string field(std::string_view lines, std::string_view key, char separator = ':');

std::vector<int> cpuList(std::string_view list); // "0-3,8"

} // namespace rdmascope::sysfs
