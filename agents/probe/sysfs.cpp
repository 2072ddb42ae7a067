#include "agents/probe/sysfs.h"

#include "core/base/descriptor.h"
#include "core/base/text.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace rdmascope::sysfs {

std::string text(const Path& file) {
    const Descriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    std::string all;
    std::array<char, 4096> block;
    for (ssize_t count = 0; input && (count = ::read(input.get(), block.data(), block.size())) > 0;)
        all.append(block.data(), count);
    return std::string(trim(all));
}

std::optional<int> integer(const Path& file) {
    const auto value = parseInteger(text(file));
    return value ? std::optional(static_cast<int>(*value)) : std::nullopt;
}

std::optional<double> leadingNumber(std::string_view line) {
    return parseReal(line.substr(0, line.find(' ')));
}

bool has(const Path& file) {
    return ::access(file.c_str(), F_OK) == 0;
}

std::string linkName(const Path& link) {
    std::error_code missing;
    return std::filesystem::read_symlink(link, missing).filename();
}

std::vector<std::string> names(const Path& folder) {
    std::vector<std::string> found;
    std::error_code missing;
    for (std::filesystem::directory_iterator entry(folder, missing), end; entry != end;
         entry.increment(missing))
        found.push_back(entry->path().filename());
    std::ranges::sort(found,
                      [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
    return found;
}

std::string field(std::string_view lines, std::string_view key, char separator) {
    for (auto at = lines.find(key); at != std::string_view::npos; at = lines.find(key, at + 1)) {
        if (at != 0 && lines[at - 1] != '\n') continue;
        auto rest = lines.substr(at + key.size());
        rest = trim(rest.substr(0, rest.find('\n')));
        if (rest.starts_with(separator)) return std::string(trim(rest.substr(1)));
    }
    return {};
}

std::vector<int> cpuList(std::string_view list) {
    std::vector<int> ids;
    for (const auto& range : split(list, ",")) {
        const auto bounds = split(range, "-");
        if (bounds.empty()) continue;
        const auto last = parseInteger(bounds.back()).value_or(-1);
        for (auto id = parseInteger(bounds.front()).value_or(0); id <= last; ++id)
            ids.push_back(static_cast<int>(id));
    }
    return ids;
}

} // namespace rdmascope::sysfs
