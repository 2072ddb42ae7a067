#include "app/cli/trust.h"

#include "app/cli/terminalprompter.h"
#include "core/base/printable.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

void askForApproval(const Approval& approval) {
    const auto request = fmt::format(
        "This plan comes from a file that you have not approved. It would run under your login with:\n{}\n",
        describe(approval));
    const auto answer = confirmOnTerminal(request + "Run it (yes/no)?");
    if (!answer) {
        fmt::print(stderr, "{}", request);
        throw Error(FailureKind::Usage, "The plan needs approval, and there is no terminal to ask on.",
                    "Add --trust if you trust where it came from.");
    }
    if (!*answer) throw Error(FailureKind::Usage, "The plan was not approved, so it did not run.");
}

} // namespace

void addTrustFlag(CLI::App& app, bool& trust) {
    app.add_flag("--trust", trust,
                 "Approve a file's commands, variables, jump host and launcher options without being asked");
}

void requireApproval(const Approval& approval, const std::vector<Approval>& sources, bool trust) {
    if (trust || isApproved(approval, sources)) {
        for (const auto& setting : approval.settings)
            fmt::print(stderr, "The plan runs with {}\n", printableLine(setting));
    } else {
        askForApproval(approval);
    }
    warnIfNotRemembered(approve(approval));
}

void warnIfNotRemembered(const Result<void>& stored) {
    if (stored) return;
    fmt::print(stderr, "rdmascope: {} The plan will need approval the next time.\n",
               printableLine(stored.error().message()));
}

} // namespace rdmascope
