// Answers laid out as dcbnl_ieee_fill() in Linux's net/dcb/dcbnl.c does. No device of the lab has DCB.
#include "agents/probe/qos.h"

#include <gmock/gmock.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

namespace rdmascope {
namespace {

template <class Struct>
std::string bytesOf(const Struct& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string attribute(std::uint16_t type, const std::string& payload) {
    auto bytes = bytesOf(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + payload.size()), type}) + payload;
    bytes.resize(NLA_ALIGN(bytes.size()));
    return bytes;
}

std::string answerWith(std::uint8_t pfcMask, const std::vector<dcb_app>& applications) {
    std::string table;
    for (const auto& application : applications) table += attribute(DCB_ATTR_IEEE_APP, bytesOf(application));
    const auto ieee = attribute(DCB_ATTR_IEEE_ETS, bytesOf(ieee_ets{})) +
                      attribute(DCB_ATTR_IEEE_PFC, bytesOf(ieee_pfc{.pfc_cap = 8, .pfc_en = pfcMask})) +
                      attribute(DCB_ATTR_IEEE_APP_TABLE, table);
    return bytesOf(nlmsghdr{.nlmsg_type = RTM_GETDCB}) + bytesOf(dcbmsg{.cmd = DCB_CMD_IEEE_GET}) +
           attribute(DCB_ATTR_IFNAME, "eth10") + attribute(DCB_ATTR_IEEE, ieee);
}

TEST(Qos, DscpEntriesMeanThatDscpIsTrusted) {
    const auto qos =
        qosIn(answerWith(0b1000, {{IEEE_8021QAZ_APP_SEL_DSCP, 3, 26}, {IEEE_8021QAZ_APP_SEL_DSCP, 6, 48}}));
    EXPECT_EQ(describe(qos.value()), "trusts DSCP · PFC on priority 3");
    EXPECT_EQ(qos->priorityOf(26), 3);
    EXPECT_EQ(qos->priorityOf(48), 6);
    EXPECT_EQ(qos->priorityOf(0), 0);
}

TEST(Qos, OtherEntriesLeaveTheVlanTagTrusted) {
    const auto qos = qosIn(answerWith(0b11, {{IEEE_8021QAZ_APP_SEL_DGRAM, 3, 4791}}));
    EXPECT_EQ(qos.value().trust, Trust::Pcp);
    EXPECT_THAT(qos->pfcPriorities, testing::ElementsAre(0, 1));
}

TEST(Qos, ADriverWithoutDcbGivesNothing) {
    EXPECT_FALSE(qosIn(bytesOf(nlmsghdr{.nlmsg_type = NLMSG_ERROR}) + bytesOf(nlmsgerr{-EOPNOTSUPP})));
    EXPECT_FALSE(qosOf("lo"));
}

} // namespace
} // namespace rdmascope
