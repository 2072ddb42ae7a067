#include "core/store/journal.h"

#include "core/base/text.h"
#include "core/store/files.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <random>

namespace rdmascope {
namespace {

Result<Descriptor> openForAppending(const std::filesystem::path& file, int flags, mode_t mode = 0) {
    Descriptor descriptor(open(file.c_str(), O_RDWR | O_APPEND | O_CLOEXEC | flags, mode));
    if (!descriptor && errno == EEXIST)
        return fail(FailureKind::Usage, fmt::format("{} exists already.", file.string()),
                    "Choose another name, or add --force to replace it.");
    if (!descriptor) return tl::unexpected(systemFailure("write " + file.string(), "open"));
    if (flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(FailureKind::Usage, fmt::format("{} belongs to a run in progress.", file.string()),
                    "Wait for it to end.");
    return descriptor;
}

} // namespace

std::filesystem::path dataFolder() {
    const char* data = std::getenv("XDG_DATA_HOME");
    const char* home = std::getenv("HOME");
    return (data && *data == '/' ? data : std::filesystem::path(home ? home : ".") / ".local/share") /
           "rdmascope";
}

std::filesystem::path runsFolder() {
    return dataFolder() / "runs";
}

std::filesystem::path newRunFile() {
    return runsFolder() / fmt::format("{:%Y%m%d-%H%M%S}-{:06x}.rdmarun", fmt::localtime(std::time(nullptr)),
                                      std::random_device()() >> 8U);
}

Journal::Journal(std::filesystem::path file, Descriptor descriptor)
    : m_file(std::move(file)), m_descriptor(std::move(descriptor)) {}

Result<Journal> Journal::create(const std::filesystem::path& file, bool overwrite, Readers readers) {
    const bool ownerOnly = readers == Readers::OwnerAlone;
    if (file.parent_path() == runsFolder())
        if (auto made = makePrivateFolder(runsFolder()); !made) return tl::unexpected(made.error());
    std::error_code ignored;
    const bool device = std::filesystem::is_character_file(file, ignored); // such as /dev/null
    auto descriptor =
        openForAppending(file, O_CREAT | (overwrite || device ? 0 : O_EXCL), ownerOnly ? 0600 : 0666);
    if (!descriptor) return tl::unexpected(descriptor.error());
    if (ownerOnly && !device && fchmod(descriptor->get(), 0600) != 0 && errno == EPERM && overwrite)
        return tl::unexpected(systemFailure("keep others from reading " + file.string(), "fchmod"));
    if (!device && ftruncate(descriptor->get(), 0) != 0)
        return tl::unexpected(systemFailure("replace " + file.string(), "ftruncate"));
    return Journal(file, std::move(*descriptor));
}

Result<Journal> Journal::reopen(const std::filesystem::path& file, Readers readers) {
    auto descriptor = openForAppending(file, 0);
    if (!descriptor) return tl::unexpected(descriptor.error());
    if (readers == Readers::OwnerAlone) fchmod(descriptor->get(), 0600); // another user's file stays as it is
    auto end = lseek(descriptor->get(), 0, SEEK_END);
    std::string tail;
    for (char c = 0; end > 0 && pread(descriptor->get(), &c, 1, end - 1) == 1 && c != '\n'; --end) tail += c;
    if (ftruncate(descriptor->get(), end) != 0)
        return tl::unexpected(systemFailure("write " + file.string()));
    Journal journal(file, std::move(*descriptor));
    // A last event that lacked only its line end was read as part of the run, so it stays.
    if (const auto last = decodeEvent(std::string(tail.rbegin(), tail.rend())))
        if (auto kept = journal.append(*last); !kept) return tl::unexpected(kept.error());
    return journal;
}

tl::unexpected<Failure> Journal::writeFailure(const char* call) const {
    auto failure = systemFailure("write " + m_file.string(), call);
    failure.nextStep = "Free some space, or store the run elsewhere with -o.";
    return tl::unexpected(failure);
}

// EINVAL is the answer of a device, such as /dev/null.
Result<void> Journal::sync() {
    if (fdatasync(m_descriptor.get()) != 0 && errno != EINVAL) return writeFailure("fdatasync");
    return {};
}

Result<void> Journal::append(const Event& event) {
    const auto line = encodeEvent(event) + '\n';
    for (std::string_view left = line; !left.empty();) {
        const auto count = write(m_descriptor.get(), left.data(), left.size());
        if (count < 0) return writeFailure("write");
        left.remove_prefix(static_cast<std::size_t>(count));
    }
    return {};
}

} // namespace rdmascope
