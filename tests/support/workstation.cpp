#include "tests/support/workstation.h"

namespace rdmascope::test {

std::string program(const std::string& name) {
    return PROGRAM_FOLDER "/" + name;
}

Words Workstation::command(const Words& arguments) const {
    // A local --setup must not run, and then be killed in, the login scripts of whoever runs the tests.
    const auto home = m_lab != nullptr ? Words{} : Words{"HOME=" + scratch.file("")};
    const auto words = Words{"env", "-u", "SSH_ASKPASS", "XDG_DATA_HOME=" + scratch.file("data"),
                             "XDG_CONFIG_HOME=" + scratch.file("config")} +
                       home + environment + Words{program()} + arguments;
    return m_lab != nullptr ? m_lab->command(words) : words;
}

Outcome Workstation::run(const Words& arguments, Seconds limit) const {
    return execute(command(arguments), {}, limit);
}

JsonOutcome Workstation::json(const Words& arguments, Seconds limit) const {
    JsonOutcome outcome{run(arguments + Words{"--json"}, limit), {}};
    outcome.json = nlohmann::json::parse(outcome.output, nullptr, false);
    if (outcome.json.is_discarded()) {
        ADD_FAILURE() << "stdout is not JSON: " << static_cast<const Outcome&>(outcome);
        outcome.json = nlohmann::json::object();
    }
    return outcome;
}

} // namespace rdmascope::test
