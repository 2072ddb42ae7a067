#include "core/launch/agentfiles.h"
#include "core/launch/ssh/hostkeys.h"
#include "tests/support/child.h"

#include <gmock/gmock.h>

namespace rdmascope::test {
namespace {

TEST(SshDestination, TheHostComesAfterTheEndOfOptions) {
    EXPECT_EQ(sshDestination("me@n1:2222", "a,ssh://you@b:23"),
              (Words{"-J", "a,you@b:23", "-l", "me", "-p", "2222", "--", "n1"}));
    EXPECT_THROW(sshDestination("n1", "-oProxyCommand=x"), Error);
    EXPECT_THROW(sshDestination("-v", ""), Error);
}

TEST(SshDestination, AJumpHostIsNotReachedThroughItself) {
    EXPECT_EQ(sshDestination("b", "a,b,c"), (Words{"-J", "a", "--", "b"}));
    EXPECT_EQ(sshDestination("a", "a"), (Words{"--", "a"}));
}

TEST(SshConfig, ExpandsTokensAndNamesHostsAsKnownHostsDoes) {
    const SshConfig config(
        "host alias\nuser me\nhostname n1.site\nport 2222\nproxycommand nc %h %p %r %n 100%%\n"
        "identityfile /keys/my %h\nuserknownhostsfile /a /b\nconnecttimeout none\n");
    EXPECT_EQ(config.expanded("proxycommand"), "nc n1.site 2222 me alias 100%");
    EXPECT_EQ(config.paths("identityfile"), Words{"/keys/my n1.site"});
    EXPECT_EQ(config.paths("userknownhostsfile"), (Words{"/a", "/b"}));
    EXPECT_EQ(config.knownHostsName(), "[n1.site]:2222");
    EXPECT_EQ(config.timeout(), Seconds(10));
}

TEST(HostKeys, AlgorithmsOfKnownKeysAreOfferedFirst) {
    const SshConfig config("hostkeyalgorithms ssh-ed25519-cert-v01@openssh.com,ssh-ed25519,rsa-sha2-512\n");
    EXPECT_EQ(hostKeyAlgorithms(config, {{"", "ssh-rsa", "AAAA", "file"}}), "rsa-sha2-512,ssh-ed25519");
}

TEST(Questions, OnlyALastingPasswordIsUsedAgain) {
    for (const char* prompt : {"Password: ", "me@n1's password:"})
        EXPECT_TRUE(asksForLastingPassword(prompt));
    for (const char* prompt : {"Verification code: ", "One-time password (OATH) for `me':", "Password + OTP:",
                               "New password:", "Passcode or option (1-2):"})
        EXPECT_FALSE(asksForLastingPassword(prompt)) << prompt;
}

class AgentChoice : public testing::Test {
protected:
    std::string chosenFor(const std::string& greeting) const {
        const auto folder = agentFolderFor(Platform::parse(greeting), m_root.path());
        return folder ? folder->lexically_relative(m_root.path()).string() : folder.error().message();
    }

    Scratch m_root;
    std::string m_ours = Platform::ofThisBuild().architecture;
    std::string m_other = m_ours == "x86_64" ? "aarch64" : "x86_64";
};

TEST_F(AgentChoice, FollowsTheNodesArchitectureAndGlibc) {
    for (const auto& folder : Words{".", "agents/x86_64", "agents/aarch64"})
        m_root.write(folder + "/rdmascope-agent", "");
    EXPECT_EQ(chosenFor("Linux " + m_ours + " glibc 2.99"), ".");
    EXPECT_EQ(chosenFor("Linux " + m_ours + " glibc 2.28"), "agents/" + m_ours);
    EXPECT_EQ(chosenFor("Linux " + m_other + " glibc 2.99"), "agents/" + m_other);
    for (const char* greeting : {"Linux x86_64 glibc 2.17", "Linux x86_64", "Linux ppc64le glibc 2.34", ""})
        EXPECT_THAT(chosenFor(greeting), testing::StartsWith("No agent runs under"));
}

TEST_F(AgentChoice, ABuildWithoutAFittingAgentNamesTheCommandThatMakesOne) {
    m_root.write("rdmascope-agent", "");
    EXPECT_THAT(chosenFor("Linux " + m_other + " glibc 2.34"),
                testing::EndsWith("installers/portable-agents.sh " + m_other));
}

TEST_F(AgentChoice, TheHashCoversBothAgents) {
    m_root.write("rdmascope-agent", "node");
    m_root.write("rdmascope-mpi-agent", "old");
    const auto before = AgentFiles::read(m_root.path()).hash;
    m_root.write("rdmascope-mpi-agent", "new");
    EXPECT_NE(AgentFiles::read(m_root.path()).hash, before);
}

} // namespace
} // namespace rdmascope::test
