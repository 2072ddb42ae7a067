#include "agents/probe/qos.h"

#include "agents/probe/ethtool.h"
#include "core/base/descriptor.h"

#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>
#include <net/if.h>
#include <sys/socket.h>

#include <cstring>

namespace rdmascope {
namespace {

// What the bytes lack stays zero.
template <class Struct>
Struct structAt(std::string_view bytes) {
    Struct value{};
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
}

// The payloads of the netlink attributes of that type.
std::vector<std::string_view> attributesIn(std::string_view bytes, int type) {
    std::vector<std::string_view> found;
    while (bytes.size() >= sizeof(nlattr)) {
        const auto header = structAt<nlattr>(bytes);
        if (header.nla_len < sizeof header) break;
        if ((header.nla_type & NLA_TYPE_MASK) == type)
            found.push_back(bytes.substr(sizeof header, header.nla_len - sizeof header));
        bytes.remove_prefix(std::min<std::size_t>(NLA_ALIGN(header.nla_len), bytes.size()));
    }
    return found;
}

} // namespace

// A driver lists DSCP entries only while it trusts DSCP.
std::optional<Qos> qosIn(std::string_view answer) {
    constexpr auto headers = sizeof(nlmsghdr) + sizeof(dcbmsg);
    if (answer.size() < headers || structAt<nlmsghdr>(answer).nlmsg_type != RTM_GETDCB) return std::nullopt;
    const auto ieee = attributesIn(answer.substr(headers), DCB_ATTR_IEEE);
    if (ieee.empty()) return std::nullopt;
    const auto pfc = attributesIn(ieee.front(), DCB_ATTR_IEEE_PFC);
    if (pfc.empty()) return std::nullopt;

    Qos qos;
    const unsigned enabled = structAt<ieee_pfc>(pfc.front()).pfc_en;
    for (int priority = 0; priority < IEEE_8021QAZ_MAX_TCS; ++priority)
        if ((enabled >> priority & 1U) != 0) qos.pfcPriorities.push_back(priority);
    for (const auto table : attributesIn(ieee.front(), DCB_ATTR_IEEE_APP_TABLE))
        for (const auto entry : attributesIn(table, DCB_ATTR_IEEE_APP)) {
            const auto application = structAt<dcb_app>(entry);
            if (application.selector != IEEE_8021QAZ_APP_SEL_DSCP) continue;
            qos.trust = Trust::Dscp;
            if (application.priority != 0) qos.dscpPriorities[application.protocol] = application.priority;
        }
    return qos;
}

std::optional<Qos> qosOf(const std::string& interface) {
    struct Request {
        nlmsghdr header{sizeof(Request), RTM_GETDCB, NLM_F_REQUEST};
        dcbmsg command{AF_UNSPEC, DCB_CMD_IEEE_GET};
        nlattr nameHeader{sizeof(nlattr) + IFNAMSIZ, DCB_ATTR_IFNAME};
        std::array<char, IFNAMSIZ> name{};
    } request;
    interface.copy(request.name.data(), IFNAMSIZ - 1);

    // The kernel answers within the call that sends.
    const Descriptor socket(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE));
    std::array<char, 16384> answer;
    if (send(socket.get(), &request, sizeof request, 0) < 0) return std::nullopt;
    const auto length = recv(socket.get(), answer.data(), answer.size(), MSG_DONTWAIT);
    if (length < 0) return std::nullopt;
    auto qos = qosIn({answer.data(), static_cast<std::size_t>(length)});
    if (qos) qos->globalPause = hasGlobalPause(interface);
    return qos;
}

} // namespace rdmascope
