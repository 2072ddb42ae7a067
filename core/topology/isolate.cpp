#include "core/topology/isolate.h"

#include "core/base/descriptor.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

namespace rdmascope {
namespace {

// It ends with _exit, since the parent's buffers and objects are not the child's to flush or destroy.
[[noreturn]] void workAsChild(const std::function<std::string()>& work, std::chrono::seconds limit,
                              const Descriptor& output) {
    prctl(PR_SET_DUMPABLE, 0); // a crash leaves no core file
    for (const int number : {SIGALRM, SIGSEGV, SIGBUS, SIGABRT}) signal(number, SIG_DFL);
    alarm(static_cast<unsigned>(limit.count()));
    try {
        const auto text = work();
        _exit(write(output.get(), text.data(), text.size()) == std::ssize(text) ? 0 : 1);
    } catch (const std::exception&) {
        _exit(1);
    }
}

} // namespace

std::optional<std::string> runIsolated(const std::function<std::string()>& work, std::chrono::seconds limit) {
    const Descriptor output(memfd_create("isolated", MFD_CLOEXEC));
    if (!output) throw Error(systemFailure("start a process", "memfd_create"));
    const pid_t child = fork();
    if (child < 0) throw Error(systemFailure("start a process", "fork"));
    if (child == 0) workAsChild(work, limit, output);

    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    const auto size = lseek(output.get(), 0, SEEK_END);
    if (status != 0 || size <= 0) return std::nullopt;
    std::string text(static_cast<std::size_t>(size), '\0');
    if (pread(output.get(), text.data(), text.size(), 0) != size) return std::nullopt;
    return text;
}

} // namespace rdmascope
