// A lab of the test's own, and a user at its workstation who answers through SSH_ASKPASS.
#pragma once

#include "core/base/text.h"
#include "tests/support/workstation.h"

#include <gmock/gmock.h>

#include <fstream>

namespace rdmascope::test {

class Site : public testing::Test {
protected:
    virtual int hostCount() const { return 2; }

    void SetUp() override {
        REQUIRE_LAB();
        lab.emplace(hostCount());
        user.emplace(*lab);
        answerWith("exit 1");
    }

    // The script gets the prompt as $1.
    void answerWith(const std::string& script) {
        const auto askpass =
            user->scratch.script("askpass", "echo $1 >>" + user->scratch.file("prompts") + "\n" + script);
        user->environment = {"SSH_ASKPASS=" + askpass, "SSH_ASKPASS_REQUIRE=force"};
    }

    Words prompts() const { return split(textOf(user->scratch.file("prompts")), "\n"); }

    std::string sshFile(const std::string& name) const { return lab->sshFolder() / name; }

    // Goes before the lab's own settings, and so overrides them.
    void configure(const std::string& lines) const {
        const auto rest = textOf(sshFile("config"));
        std::ofstream(sshFile("config")) << lines << "\n" << rest;
    }

    void configureSshd(const std::string& node, const std::string& lines) const {
        lab->must(node,
                  "{ echo " + shellWord(lines) +
                      "; cat /etc/ssh/sshd_config; } >/etc/ssh/new && mv /etc/ssh/new /etc/ssh/sshd_config &&"
                      " kill -HUP $(pgrep -P1 -xo sshd)");
        ASSERT_TRUE(eventually([&] { return lab->root(node, "true").status == 0; }));
    }

    testing::AssertionResult reaches(const Words& arguments) const {
        const Outcome outcome = user->json(Words{"probe"} + arguments);
        // Only an agent that ran on the node knows its addresses.
        if (outcome.status == 0 && contains(outcome.output, "10.77.1.1")) return testing::AssertionSuccess();
        return testing::AssertionFailure() << outcome;
    }

    // What a probe that must fail says.
    std::string failureOf(const Words& arguments) const {
        const auto outcome = user->run(Words{"probe"} + arguments, Seconds(60));
        EXPECT_EQ(outcome.status, 1) << outcome;
        return outcome.output + outcome.errors;
    }

    std::optional<PrivateLab> lab;
    std::optional<Workstation> user;
};

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

} // namespace rdmascope::test
