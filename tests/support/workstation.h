// Runs the real rdmascope as a user would, with data and settings folders of its own.
#pragma once

#include "tests/support/lab.h"

#include <nlohmann/json.hpp>

namespace rdmascope::test {

// NOLINTNEXTLINE(bugprone-exception-escape): json's destructor allocates
struct JsonOutcome : Outcome {
    nlohmann::json json; // stdout; an empty object, with a test failure, if that is not JSON
};

// The path of a program in build/bin.
std::string program(const std::string& name = "rdmascope");

class Workstation {
public:
    Workstation() = default; // this machine, for local runs and files
    explicit Workstation(const Lab& lab) : m_lab(&lab) {}

    Outcome run(const Words& arguments, Seconds limit = Seconds(120)) const;
    JsonOutcome json(const Words& arguments, Seconds limit = Seconds(120)) const; // adds --json

    // For a run that the test watches or signals: Child child(workstation.command({"run", …}));
    Words command(const Words& arguments) const;

    Scratch scratch;   // holds data/ and config/, the XDG folders; free for the test's files too
    Words environment; // NAME=VALUE entries to add

private:
    const Lab* m_lab = nullptr;
};

} // namespace rdmascope::test
