#include "core/base/text.h"
#include "core/model/planfile.h"
#include "core/model/values.h"
#include "core/store/approval.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

using testing::HasSubstr;

TEST(Units, AreWrittenAndReadAsPeopleDo) {
    EXPECT_EQ(formatBytes({4096}), "4 KiB");
    EXPECT_EQ(formatBytes({65535}), "65,535 B");
    EXPECT_EQ(formatTime(Nanoseconds(999.7)), "1.00 µs");
    EXPECT_EQ(formatRate(Rate::fromGigabits(96.84)), "96.8 Gb/s");
    EXPECT_EQ(parseBytes(" 4 kib"), Bytes{4096});
    EXPECT_EQ(parseBytes("1.5K"), Bytes{1536});
    EXPECT_FALSE(parseBytes("1.5"));
    EXPECT_EQ(parseRate("8Gb/s"), parseRate("1 GB/s"));
    EXPECT_EQ(parseTime("2us"), Nanoseconds(2000));
}

TEST(Sizes, AreRangesAndListsUpToTheLimit) {
    EXPECT_EQ(*parseSizes("4K; 3..9, 8"), (std::vector<Bytes>{{3}, {4}, {8}, {9}, {4096}}));
    EXPECT_EQ(parseSizes("1..4M")->size(), 23);
    EXPECT_THAT(parseSizes("2G").error().cause, HasSubstr("1 GiB"));
    for (const auto* bad : {"0", "8..4", "big", ","}) EXPECT_FALSE(parseSizes(bad)) << bad;
}

TEST(Settings, EveryRowAcceptsItsOwnValuesAndNothingBeyond) {
    for (const auto& spec : settingTable()) {
        SCOPED_TRACE(spec.name);
        Settings settings;
        EXPECT_TRUE(spec.fallback.empty() || settings.set(spec.name, spec.fallback));
        EXPECT_FALSE(settings.set(spec.name, ""));
        for (const auto& choice : spec.choices) EXPECT_TRUE(settings.set(spec.name, choice));
        if (spec.most == 0) continue;
        const auto most = static_cast<std::int64_t>(spec.most);
        EXPECT_TRUE(settings.set(spec.name, std::to_string(most)));
        EXPECT_FALSE(settings.set(spec.name, std::to_string(most + 1)));
        EXPECT_EQ(settings.text(spec.name), std::to_string(most));
    }
}

TEST(Settings, AListKeepsOneEntryForEachKey) {
    Settings settings;
    for (const auto* entry : {"a=1", "b=2", "a=3=4"}) ASSERT_TRUE(settings.set(key::mca, entry));
    EXPECT_THAT(settings[key::mca], testing::ElementsAre("b=2", "a=3=4"));
    EXPECT_FALSE(settings.set(key::env, "A B=1"));
}

TEST(Plan, VariantsAreEveryCombinationAndWinOverANodesOwnSetting) {
    Plan plan{.nodes = {"a", "b:22"}};
    ASSERT_TRUE(plan.setOnNode("b:22:gid=vlan:7") && plan.setOnNode("a:cpu=3") && plan.addVaried("gid=1,2") &&
                plan.addVaried("sl=0,0"));
    const auto variants = variantsOf(plan);
    ASSERT_EQ(variants.size(), 4);
    EXPECT_EQ(describe(variants[3].label), "gid=2, sl=0 (2)");
    EXPECT_EQ(variants[3].settingsOf("b:22")[key::gid], "2");
    EXPECT_EQ(variants[3].settingsOf("a")[key::cpu], "3");
    EXPECT_FALSE(plan.setOnNode("a:qp=ud"));
    EXPECT_FALSE(plan.addVaried("pairs=all,ring"));
}

TEST(Plan, SurvivesItsFile) {
    Plan plan{.nodes = {"a", "b"}, .variants = {{.label = {{"name", "A"}}, .nodes = {"c", "d"}}}};
    ASSERT_TRUE(plan.settings.set(key::setup, "echo 'a\"\n$b'") && plan.setOnNode("a:env=X=1") &&
                plan.addVaried("sizes=8,16|1K"));
    EXPECT_EQ(*decodePlan(encodePlan(plan)), plan);
    EXPECT_THAT(codeToApprove(plan), testing::SizeIs(2));
}

TEST(Plan, OfMcaParametersOnlyTheExclusionOfComponentsNeedsNoApproval) {
    const auto toApprove = [](const char* entry) {
        Plan plan;
        valueOrThrow(plan.settings.set(key::mca, entry));
        return codeToApprove(plan).size();
    };
    EXPECT_EQ(toApprove("pml=^ucx,cm"), 0);
    for (const auto* entry : {"pml=ucx", "pml=^$(id)", "plm_rsh_agent=^x", "mca_base_component_path=/tmp"})
        EXPECT_EQ(toApprove(entry), 1) << entry;
}

TEST(Plan, ItsCommandLeavesOutWhatTheVariantsOverride) {
    Plan plan{.nodes = {"a", "b"}};
    ASSERT_TRUE(plan.settings.set(key::cpu, "1") && plan.setOnNode("a:cpu=2") &&
                plan.addVaried("cpu=near,far"));
    EXPECT_EQ(commandLine(plan), "rdmascope run a,b --vary cpu=near,far");
}

TEST(Plan, ReadsAsPeopleTypeIt) {
    const auto typed = decodePlan(
        "\xef\xbb\xbf{\r\n// mine\r\n\"nodes\": \"a\", \"settings\": {\"QP\": \"UD\", \"sl\": 3, \"srq\": "
        "true, \"sizes\": [8, \"4K\"]}}");
    ASSERT_TRUE(typed) << typed.error().cause;
    EXPECT_EQ(commandLine(*typed), "rdmascope run a --sizes 8,4K --sl 3 --qp ud --srq");
    EXPECT_THAT(decodePlan(R"({"setings": {}})").error().cause, HasSubstr("setings"));
    EXPECT_THAT(decodePlan(R"({"format": 2})").error().cause, HasSubstr("format 2"));
    EXPECT_TRUE(decodePlan(R"({"format": "1"})"));
    EXPECT_THAT(decodePlan(R"({"format": null})").error().cause, HasSubstr("\"format\" needs a value"));
    EXPECT_THAT(decodePlan(R"({"vary": [{"values": [1]}]})").error().cause,
                HasSubstr("\"name\" needs a value"));
    EXPECT_THAT(decodePlan("{\n\n,}").error().cause, HasSubstr("line 3"));
}

TEST(ShellWord, QuotesAllButPlainText) {
    EXPECT_EQ(shellCommand({"a=1,b", "", "it's $x"}), R"(a=1,b '' 'it'\''s $x')");
}

TEST(Subnet, HoldsItsOwnFamilyOnly) {
    EXPECT_TRUE(Subnet::parse("10.1.7.9/20")->holds("10.1.15.1"));
    EXPECT_FALSE(Subnet::parse("10.1.7.9/20")->holds("10.1.16.1"));
    EXPECT_FALSE(Subnet::parse("0.0.0.0/0")->holds("fd00::1"));
    EXPECT_EQ(Subnet::parse("fd00::5/64")->text(), "fd00::/64");
}

} // namespace
} // namespace rdmascope
