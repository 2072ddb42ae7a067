#include "tests/support/child.h"

#include "core/base/failure.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace rdmascope::test {
namespace {

// A file in memory, unlike a pipe, never makes the child wait for the test.
Descriptor captureFile() {
    Descriptor file(memfd_create("capture", MFD_CLOEXEC));
    fcntl(file.get(), F_SETFL, O_APPEND);
    return file;
}

std::string captured(const Descriptor& file) {
    return textOf("/proc/self/fd/" + std::to_string(file.get()));
}

} // namespace

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "status " << outcome.status << " after " << outcome.took.count() << " s\n--- stdout\n"
                  << outcome.output.substr(0, 6000) << "\n--- stderr\n"
                  << outcome.errors.substr(0, 6000);
}

Child::Child(const Words& command, const Words& environment)
    : m_output(captureFile()), m_errors(captureFile()) {
    auto words = Words{"env", "--default-signal"} + environment + command;
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (auto& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, m_output.get(), 1);
    posix_spawn_file_actions_adddup2(&actions, m_errors.get(), 2);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const int error = posix_spawnp(&m_id, "env", &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = error;
    if (error != 0) throw Error(systemFailure("start " + command[0]));
}

Child::~Child() {
    if (m_status) return;
    kill(-m_id, SIGKILL);
    waitpid(m_id, nullptr, 0);
}

void Child::signal(int number) const {
    if (!m_status) kill(m_id, number);
}

std::string Child::output() const {
    return captured(m_output);
}

std::string Child::errors() const {
    return captured(m_errors);
}

bool Child::waitFor(std::string_view text, Seconds limit) {
    const auto printed = [&] { return contains(output(), text) || contains(errors(), text); };
    eventually([&] { return !running() || printed(); }, limit);
    return printed();
}

bool Child::running() {
    if (int status = 0; !m_status && waitpid(m_id, &status, WNOHANG) == m_id)
        m_status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return !m_status;
}

Outcome Child::wait(Seconds limit) {
    if (!eventually([this] { return !running(); }, limit)) {
        kill(-m_id, SIGKILL);
        waitpid(m_id, nullptr, 0);
        m_status = -1;
    }
    return {*m_status, output(), errors(), std::chrono::steady_clock::now() - m_start};
}

Outcome execute(const Words& command, const Words& environment, Seconds limit) {
    return Child(command, environment).wait(limit);
}

bool eventually(const std::function<bool()>& condition, Seconds limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (!condition()) {
        if (std::chrono::steady_clock::now() >= deadline) return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    return true;
}

Scratch::Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "rdmascope-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error(systemFailure("make a scratch folder"));
    m_path = name;
}

Scratch::~Scratch() {
    std::error_code ignored;
    remove_all(m_path, ignored);
}

std::string Scratch::write(std::string_view name, std::string_view text) const {
    create_directories((m_path / name).parent_path());
    std::ofstream(m_path / name, std::ios::binary) << text;
    return file(name);
}

std::string Scratch::script(std::string_view name, std::string_view text) const {
    auto made = write(name, "#!/bin/sh\n" + std::string(text) + "\n");
    std::filesystem::permissions(made, std::filesystem::perms::owner_all);
    return made;
}

std::string textOf(const std::filesystem::path& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
}

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

} // namespace rdmascope::test
