#include "app/cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace rdmascope {

Result<void> writeOutput(std::string_view text) {
    const bool written = text.empty() || std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
    if (!written || std::fflush(stdout) != 0) return tl::unexpected(systemFailure("write the output"));
    if (std::ferror(stdout) != 0) return fail(FailureKind::System, "Cannot write all of the output.");
    return {};
}

bool bothStreamsGoToOnePlace() {
    struct stat output {
    }, errors{};
    return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

} // namespace rdmascope
