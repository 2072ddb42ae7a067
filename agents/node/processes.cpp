#include "agents/node/processes.h"

#include "core/base/text.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

namespace rdmascope {
namespace {

std::vector<int> numbersIn(const char* folder) {
    std::vector<int> numbers;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
        if (const auto number = parseInteger(entry->path().filename().string()))
            numbers.push_back(static_cast<int>(*number));
    return numbers;
}

// As proc(5) numbers them. The second is the program's name, which may hold anything.
std::string statText(int pid, std::size_t number) {
    std::string line;
    std::getline(std::ifstream(fmt::format("/proc/{}/stat", pid)), line);
    const auto fields = split(std::string_view(line).substr(line.rfind(')') + 1));
    return number - 3 < fields.size() ? fields[number - 3] : "";
}

std::optional<std::int64_t> statField(int pid, std::size_t number) {
    return parseInteger(statText(pid, number));
}

} // namespace

void killDescendants() {
    constexpr std::size_t parentField = 4;
    while (waitpid(-1, nullptr, WNOHANG) >= 0) {
        std::vector<int> children = numbersIn("/proc");
        std::erase_if(children, [](int pid) { return statField(pid, parentField) != getpid(); });
        for (const int child : children) kill(child, SIGKILL);
        for (const int child : children) waitpid(child, nullptr, 0);
    }
}

void closeOtherDescriptors() {
    for (const int number : numbersIn("/proc/self/fd"))
        if (number > STDERR_FILENO) close(number);
}

ProcessLoad loadOf(int pid) {
    constexpr std::size_t stateField = 3;
    double ran = 0, waited = 0;
    std::ifstream(fmt::format("/proc/{}/schedstat", pid)) >> ran >> waited;
    return {Nanoseconds(ran), Nanoseconds(waited), lowerCase(statText(pid, stateField)) == "t"};
}

void raiseMemlockLimit() {
    rlimit limit{};
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_MEMLOCK, &limit);
}

} // namespace rdmascope
