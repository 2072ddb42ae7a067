// Processes and scratch folders for tests.
#pragma once

#include "core/base/descriptor.h"
#include "core/base/units.h"

#include <filesystem>
#include <functional>
#include <vector>

namespace rdmascope::test {

using Words = std::vector<std::string>;

struct Outcome {
    int status = -1; // as a shell gives it: 128 + N after signal N. -1: it was killed at the deadline
    std::string output;
    std::string errors;
    Seconds took{};
};

// Prints all of it, for: EXPECT_EQ(outcome.status, 0) << outcome;
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

// A process in a session of its own, with no terminal and no input. Its group is killed with this object.
class Child {
public:
    // `environment` holds NAME=VALUE entries, on top of the test's own.
    explicit Child(const Words& command, const Words& environment = {});
    ~Child();
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    pid_t id() const { return m_id; }
    void signal(int number) const;

    // What it has printed so far.
    std::string output() const;
    std::string errors() const;

    // Whether the text appears on stdout or stderr in time.
    bool waitFor(std::string_view text, Seconds limit = Seconds(60));
    bool running();

    // Waits for its end, and kills it at the limit. `took` counts from its start.
    Outcome wait(Seconds limit = Seconds(120));

private:
    Descriptor m_output;
    Descriptor m_errors;
    pid_t m_id = 0;
    std::optional<int> m_status;
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

Outcome execute(const Words& command, const Words& environment = {}, Seconds limit = Seconds(120));

// Polls until the condition holds, or gives false at the limit.
bool eventually(const std::function<bool()>& condition, Seconds limit = Seconds(10));

// A new folder, removed with this object.
class Scratch {
public:
    Scratch();
    ~Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    const std::filesystem::path& path() const { return m_path; }
    std::string file(std::string_view name) const { return m_path / name; }

    // Each gives the file's path. A script is run by /bin/sh.
    std::string write(std::string_view name, std::string_view text) const;
    std::string script(std::string_view name, std::string_view text) const;

private:
    std::filesystem::path m_path;
};

// "" if it cannot be read.
std::string textOf(const std::filesystem::path& file);

Words operator+(Words first, const Words& second);

} // namespace rdmascope::test
