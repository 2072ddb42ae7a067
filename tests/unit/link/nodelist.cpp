#include "core/nodes/nodelist.h"

#include "core/base/text.h"
#include "core/model/plan.h"
#include "core/nodes/nodename.h"
#include "tests/support/child.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

namespace rdmascope::test {
namespace {

using testing::HasSubstr;

Words nodesOf(std::string_view text) {
    const auto nodes = parseNodes(text);
    return nodes ? *nodes : Words{"refused: " + nodes.error().message()};
}

std::string refusalOf(std::string_view text) {
    const auto nodes = parseNodes(text);
    if (nodes) return "accepted: " + join(*nodes);
    EXPECT_EQ(nodes.error().kind, FailureKind::Usage);
    return nodes.error().message();
}

TEST(NodeList, ExpandsRangesAsSlurmDoes) {
    EXPECT_EQ(nodesOf("n[08-11]"), (Words{"n08", "n09", "n10", "n11"}));
    EXPECT_EQ(nodesOf("n[9-10,3],gpu7"), (Words{"n9", "n10", "n3", "gpu7"}));
    EXPECT_EQ(nodesOf("r[1-2]n[1-2].ib"), (Words{"r1n1.ib", "r1n2.ib", "r2n1.ib", "r2n2.ib"}));
    EXPECT_EQ(nodesOf("me@10.0.0.[1-2]:2222"), (Words{"me@10.0.0.1:2222", "me@10.0.0.2:2222"}));
}

TEST(NodeList, KeepsUsersPortsAndAddresses) {
    EXPECT_EQ(nodesOf("local, a_b;me@corp@n1:22 fd00::1 [fd00::2]:2222"),
              (Words{"local", "a_b", "me@corp@n1:22", "fd00::1", "[fd00::2]:2222"}));
}

TEST(NodeList, DropsRepeatsAndKeepsTheOrder) {
    EXPECT_EQ(nodesOf("n2\nn2\nN1\nn1\nn[1-3]"), (Words{"n2", "N1", "n3"}));
}

TEST(NodeList, ReadsAHostfileHoweverItWasSaved) {
    const Scratch scratch;
    for (const std::string_view text : {"n1\nn2\n", "n1\r\nn2\r\n", "n1\rn2", "\xEF\xBB\xBFn1\n\n\n  n2\t\n",
                                        "# rack 3\nn1 # old\nn2\n", "n1 slots=4 max_slots=8\nn2\tSlots = 4\n",
                                        "Hostname\n\"n1\",\n\"n2\",\n", "n1 n2\n", "n[1-2] slots=2"})
        EXPECT_EQ(nodesOf("@" + scratch.write("my hosts, new", text)), (Words{"n1", "n2"})) << text;
}

TEST(NodeList, TakesUserAndPortFromHostfileKeywords) {
    EXPECT_EQ(nodesOf("n1 port=2222 username=me slots=2\nn2"), (Words{"me@n1:2222", "n2"}));
}

TEST(NodeList, NamesTheLineThatIsAmbiguous) {
    const Scratch scratch;
    const auto refusal = [&](std::string_view text) { return refusalOf("@" + scratch.write("hosts", text)); };
    EXPECT_THAT(refusal("Second rack\nn1\n"), HasSubstr("line 1: \"Second rack\" may be a remark"));
    EXPECT_THAT(refusal("n1\n\nn2:4\n"), HasSubstr("line 3: The number in n2:4 may be a port or a count"));
    EXPECT_THAT(refusal("Rack,Hostname\nr1,n1\n"), HasSubstr("several columns"));
    EXPECT_THAT(refusal("hostname\n"), HasSubstr("names no nodes"));
    EXPECT_THAT(refusal("n1 4\n"), HasSubstr("only a number"));
    EXPECT_THAT(refusal("n1 colour=red\n"), HasSubstr("not a hostfile keyword"));
    EXPECT_THAT(refusal("# nothing\n"), HasSubstr("names no nodes"));
    EXPECT_THAT(refusal(std::string_view("\xFF\xFEn\0", 4)), HasSubstr("not UTF-8"));
    EXPECT_THAT(refusal("@hosts\n"), HasSubstr("not a node name"));
    EXPECT_THAT(refusalOf("@/no/such/file"), HasSubstr("no hostfile or saved group"));
}

TEST(NodeList, RefusesBrokenRanges) {
    for (const char* text : {"n[3-1]", "n[1-", "n[]", "n[a-b]", "n[1-2-3]", "n[-1]", "n[0x1-0x2]"})
        EXPECT_THAT(refusalOf(text), HasSubstr("not a range")) << text;
}

TEST(NodeList, RefusesMoreThanTheLimitWithoutExpandingIt) {
    EXPECT_EQ(nodesOf("n[1-4096]").size(), mostNodes);
    for (const char* text : {"n[1-4097]", "n[1-4096],other", "n[0-999999999999]", "n[1-999][1-999][1-999]"})
        EXPECT_THAT(refusalOf(text), HasSubstr("More than 4,096 nodes")) << text;
}

TEST(NodeList, RefusesOptionsAndShellCode) {
    for (const char* text : {"-oProxyCommand", "me@-v", "-l@n1", "n1$(id)", "n1`id`", "a|b", "a&b", "a/b",
                             "n1:0", "n1:ssh", "me@", "n1 username=$x", "n1 username=-l", "n1 username=@z"})
        EXPECT_THAT(refusalOf(text), HasSubstr("not a node name")) << text;
}

TEST(NodeList, WhateverIsAcceptedIsPlainAndReadsBackTheSame) {
    const auto texts =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("abn012-.,:@[] $'\n=")));
    EXPECT_TRUE(rc::check([&] {
        const auto nodes = parseNodes(*rc::gen::resize(9, texts));
        for (const auto& node : nodes.value_or(Words{})) {
            const auto name = valueOrThrow(parseNodeName(node));
            RC_ASSERT(shellWord(name.host) == name.host && name.host[0] != '-');
            RC_ASSERT(nodesOf(node) == Words{node});
        }
    }));
}

class NodeGroups : public testing::Test {
    void SetUp() override { setenv("XDG_CONFIG_HOME", m_scratch.path().c_str(), 1); }
    void TearDown() override { unsetenv("XDG_CONFIG_HOME"); }
    Scratch m_scratch;
};

TEST_F(NodeGroups, AreSavedListedReadAndDeleted) {
    const Words nodes{"node", "me@n1:830", "[fd00::1]:22"};
    ASSERT_TRUE(saveNodeGroup("rack-3", nodes));
    ASSERT_TRUE(saveNodeGroup("gpus", {"g1"}));
    EXPECT_EQ(nodeGroups(), (Words{"gpus", "rack-3"}));
    EXPECT_EQ(nodesOf("@rack-3,@gpus,x1"), nodes + (Words{"g1", "x1"}));
    EXPECT_TRUE(deleteNodeGroup("rack-3"));
    EXPECT_THAT(refusalOf("@rack-3"), HasSubstr("The groups are: gpus."));
}

TEST_F(NodeGroups, BadInputLeavesTheSavedGroupAlone) {
    ASSERT_TRUE(saveNodeGroup("rack", {"n1"}));
    EXPECT_FALSE(saveNodeGroup("rack", {"n2", "-bad"}));
    EXPECT_FALSE(saveNodeGroup("rack", {}));
    EXPECT_FALSE(saveNodeGroup("../rack", {"n2"}));
    EXPECT_FALSE(deleteNodeGroup("../groups/rack"));
    EXPECT_EQ(nodesOf("@rack"), Words{"n1"});
}

} // namespace
} // namespace rdmascope::test
