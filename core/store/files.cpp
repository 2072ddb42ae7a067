#include "core/store/files.h"

#include "core/base/descriptor.h"
#include "core/model/planfile.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <array>

namespace rdmascope {
namespace {

// On failure, errno says why.
bool storeText(const std::filesystem::path& file, std::string_view text, Readers readers) {
    const mode_t mode = readers == Readers::OwnerAlone ? 0600 : 0666;
    Descriptor output(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
    struct stat status {};
    if (!output || fstat(output.get(), &status) != 0) return false;
    // A file that was there before has kept its mode.
    const bool openToOthers = S_ISREG(status.st_mode) && (status.st_mode & (S_IRWXG | S_IRWXO)) != 0;
    if (readers == Readers::OwnerAlone && openToOthers && fchmod(output.get(), mode) != 0) return false;
    while (!text.empty()) {
        const auto count = write(output.get(), text.data(), text.size());
        if (count < 0) return false;
        text.remove_prefix(static_cast<std::size_t>(count));
    }
    return close(output.release()) == 0;
}

} // namespace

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

Readers readersOf(const Plan& plan) {
    return mayHoldSecrets(plan) ? Readers::OwnerAlone : Readers::AsUmaskSays;
}

Result<void> writeFile(const std::filesystem::path& file, std::string_view text, Readers readers) {
    // A device or a link is written through; renaming over it would replace it.
    std::error_code ignored;
    const auto status = std::filesystem::symlink_status(file, ignored);
    const bool inPlace = exists(status) && !is_regular_file(status);
    const auto draft =
        inPlace ? file : std::filesystem::path(fmt::format("{}.{}.part", file.string(), getpid()));
    if (storeText(draft, text, readers) && (inPlace || rename(draft.c_str(), file.c_str()) == 0)) return {};
    const auto failure = systemFailure("write " + file.string());
    if (!inPlace) std::filesystem::remove(draft, ignored);
    return tl::unexpected(failure);
}

Result<void> makePrivateFolder(const std::filesystem::path& folder) {
    using std::filesystem::perms;
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error)
        return fail(FailureKind::System,
                    fmt::format("Cannot create {}: {}.", folder.string(), error.message()));
    // Some file systems have no modes, which is no reason to store nothing.
    if (!std::filesystem::is_symlink(folder, error))
        std::filesystem::permissions(folder, perms::group_all | perms::others_all,
                                     std::filesystem::perm_options::remove, error);
    return {};
}

Result<Plan> readPlan(const std::filesystem::path& file) {
    return readFile(file, Bytes{4U << 20U}).and_then([&](const std::string& text) {
        return decodePlan(text).map_error([&](Failure failure) {
            failure.cause = fmt::format("{}: {}", file.string(), failure.cause);
            return failure;
        });
    });
}

Result<void> writePlan(const std::filesystem::path& file, const Plan& plan) {
    return writeFile(file, encodePlan(plan), readersOf(plan));
}

} // namespace rdmascope
