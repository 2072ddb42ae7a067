// How each driver differs from Soft-RoCE, by its source in Linux 6.12 and rdma-core.
#pragma once

#include <infiniband/verbs.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace standin {

enum class QueryQp {
    Whole,
    Missing,   // providers/mana/mana.c has no query_qp
    Mtu256,    // bnxt_qplib_query_qp() shifts the MTU out of its mask, and the address gets no port
    NoAddress, // irdma_query_qp() clears the attributes, and fills in neither the address nor the timeout
};

struct Profile {
    std::string_view driver; // of the PCI device
    std::uint32_t vendor;
    std::uint32_t part;
    bool rc = true;
    bool uc = false;
    bool ud = true;
    bool wrApi = false; // ibv_wr_*
    std::uint32_t mostInline = 512;
    int mostSharedReceives = 0;
    bool pinsQueues = false; // create_cq_user() in hw/mlx5/cq.c, at 64 bytes an entry
    QueryQp queryQp = QueryQp::Whole;

    bool has(ibv_qp_type type) const {
        return (type == IBV_QPT_RC && rc) || (type == IBV_QPT_UC && uc) || (type == IBV_QPT_UD && ud);
    }
};

// The types are those of __from_ib_qp_type(), irdma_validate_qp_attrs(), mana_create_qp() and
// efa_qp_validate_attr(). The inline sizes are BNXT_RE_MAX_INLINE_SIZE and IRDMA_MAX_INLINE_DATA_SIZE.
inline constexpr auto profiles = std::to_array<Profile>({
    {.driver = "mlx5_core",
     .vendor = 0x02c9,
     .part = 4123,
     .uc = true,
     .wrApi = true,
     .mostSharedReceives = 32767,
     .pinsQueues = true},
    {.driver = "bnxt_en",
     .vendor = 0x14e4,
     .part = 5968,
     .mostInline = 96,
     .mostSharedReceives = 65534,
     .queryQp = QueryQp::Mtu256},
    {.driver = "ice", .vendor = 0x8086, .part = 5522, .mostInline = 101, .queryQp = QueryQp::NoAddress},
    {.driver = "mana", .vendor = 0x1414, .part = 186, .ud = false, .queryQp = QueryQp::Missing},
    {.driver = "efa", .vendor = 0x1d0f, .part = 61344, .rc = false},
});

inline const Profile* profileOf(std::string_view driver) {
    const auto* found = std::ranges::find(profiles, driver, &Profile::driver);
    return found == profiles.end() ? nullptr : found;
}

} // namespace standin
