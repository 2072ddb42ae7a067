// Putting the agents on nodes whose shells and folders are awkward.
#include "tests/e2e/link/site.h"

namespace rdmascope::test {
namespace {

class Deployment : public Site {
protected:
    int hostCount() const override { return 1; }
    std::string onNode(const std::string& script) const { return lab->must("host1", script); }

    void remount(const std::string& folder, const std::string& option) const {
        onNode("mount --bind " + folder + " " + folder + " && mount -o remount,bind," + option + " " +
               folder);
    }

    // The folders above every copy of the agent, and above every draft.
    Words caches() const {
        return split(
            onNode("find /home /tmp /var/tmp /dev/shm -name 'draft-*' -o -name rdmascope-agent |"
                   " sed 's,/agents-.*,,'"));
    }

    const std::string m_cache = "/home/bench/.cache/rdmascope";
};

TEST_F(Deployment, UploadsOnceIntoAPrivateFolderAndRepairsADamagedCopy) {
    const auto agent = m_cache + "/agents-*/rdmascope-agent";
    ASSERT_TRUE(reaches({"host1"}));
    EXPECT_EQ(onNode("stat -c %a " + m_cache), "700");
    const auto first = onNode("stat -c '%i %y' " + agent);
    ASSERT_TRUE(reaches({"host1"}));
    EXPECT_EQ(onNode("stat -c '%i %y' " + agent), first);
    ASSERT_TRUE(lab->nothingLeftOn({"host1"}));
    onNode("truncate -s 5000 " + agent);
    EXPECT_TRUE(reaches({"host1"}));
    EXPECT_THAT(caches(), ElementsAre(m_cache));
}

TEST_F(Deployment, ClearsOldAgentsAwayAndKeepsRecentOnes) {
    onNode("mkdir -p " + m_cache + " && cd " + m_cache + R"sh( && mkdir agents-old agents-day1 agents-day2 \
        agents-day3 agents-day4 draft-left && chown -R bench .. && touch -d '-30 days' agents-old draft-left &&
        for n in 1 2 3 4; do touch -d "-$n days" agents-day$n; done)sh");
    ASSERT_TRUE(reaches({"host1"}));
    EXPECT_THAT(split(onNode("ls -t " + m_cache)), ElementsAre(testing::MatchesRegex("agents-[0-9a-f]{24}"),
                                                               "agents-day1", "agents-day2", "agents-day3"));
}

TEST_F(Deployment, NodesThatShareAHomeEndUpWithOneCopy) {
    configure("Host twin*\nHostName host1");
    EXPECT_TRUE(reaches({"twin[1-6]"}));
    EXPECT_THAT(caches(), ElementsAre(m_cache));
}

TEST_F(Deployment, CopesWithStartUpFilesThatPrintAndWithOtherShells) {
    onNode(
        R"sh(cd ~bench && echo 'printf "Welcome\n{"; sh -c "echo Quota exceeded >&2"' | tee .bashrc >.cshrc)sh");
    for (const std::string shell : {"/bin/bash", "/bin/tcsh", "/bin/dash"}) {
        onNode("rm -rf " + m_cache + "; sed -i '/^bench/s,[^:]*$," + shell + ",' /etc/passwd");
        EXPECT_TRUE(reaches({"host1"})) << shell;
    }
}

TEST_F(Deployment, MovesOnFromEachFolderThatIsUnusableAndAtLastSaysWhy) {
    remount("/home", "ro");
    EXPECT_TRUE(reaches({"host1"}));
    EXPECT_THAT(caches(), ElementsAre("/tmp/rdmascope-1000"));
    remount("/tmp", "noexec");
    onNode("mount -t tmpfs -o size=64k small /var/tmp");
    EXPECT_TRUE(reaches({"host1"}));
    EXPECT_THAT(caches(), ElementsAre("/tmp/rdmascope-1000", "/dev/shm/rdmascope-1000"));
    onNode("chown root /dev/shm/rdmascope-1000 && chmod 777 /dev/shm/rdmascope-1000");
    EXPECT_THAT(failureOf({"host1"}), AllOf(HasSubstr("Read-only file system"), HasSubstr("mounted noexec"),
                                            HasSubstr("No space left on device"),
                                            HasSubstr("not a private folder"), HasSubstr("TMPDIR")));
}

TEST_F(Deployment, ANoexecHomeIsPassedOver) {
    remount("/home", "noexec");
    EXPECT_TRUE(reaches({"host1"}));
    EXPECT_THAT(caches(), ElementsAre("/tmp/rdmascope-1000"));
}

TEST_F(Deployment, ANodeThatNoAgentFitsGetsNoUpload) {
    onNode(R"sh(cd ~bench && printf '#!/bin/sh\necho Linux ppc64le\n' >uname && chmod 755 uname &&
        echo 'PATH=~:$PATH' >.bashrc)sh");
    EXPECT_THAT(failureOf({"host1"}), HasSubstr("No agent runs under Linux on ppc64le"));
    EXPECT_THAT(caches(), IsEmpty());
}

} // namespace
} // namespace rdmascope::test
