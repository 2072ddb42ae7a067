#include "core/store/files.h"

#include "core/model/descriptor.h"
#include "core/model/planfile.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <fstream>

namespace rdmascope {

Result<std::string> readFile(const std::filesystem::path& file, Bytes limit) {
    const auto unreadable = [&] {
        auto failure = systemFailure("read " + file.string());
        failure.kind = FailureKind::Usage;
        return tl::unexpected(failure);
    };
    const Descriptor input(open(file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!input) return unreadable();
    std::string text;
    std::array<char, 65536> block{};
    while (text.size() <= limit.count) {
        const auto count = read(input.get(), block.data(), block.size());
        if (count < 0) return unreadable();
        if (count == 0) return text;
        text.append(block.data(), static_cast<std::size_t>(count));
    }
    return fail(FailureKind::Usage,
                fmt::format("{} is larger than the limit of {}.", file.string(), formatBytes(limit)));
}

Result<void> writeFile(const std::filesystem::path& file, std::string_view text) {
    // A device or a link is written through; renaming over it would replace it.
    std::error_code ignored;
    const auto status = std::filesystem::symlink_status(file, ignored);
    const bool inPlace = exists(status) && !is_regular_file(status);
    const auto draft =
        inPlace ? file : std::filesystem::path(fmt::format("{}.{}.part", file.string(), getpid()));
    std::ofstream output(draft, std::ios::binary);
    output << text;
    output.close();
    if (output && (inPlace || rename(draft.c_str(), file.c_str()) == 0)) return {};
    const auto failure = systemFailure("write " + file.string());
    if (!inPlace) std::filesystem::remove(draft, ignored);
    return tl::unexpected(failure);
}

Result<Plan> readPlan(const std::filesystem::path& file) {
    return readFile(file, Bytes{4U << 20U}).and_then([&](const std::string& text) {
        return decodePlan(text).map_error([&](Failure failure) {
            failure.cause = fmt::format("{}: {}", file.string(), failure.cause);
            return failure;
        });
    });
}

} // namespace rdmascope
