#include "tests/unit/engine/machines.h"

#include <gmock/gmock.h>

namespace rdmascope {
namespace {

TEST(Resolve, AnInterfaceAndASubnetThatDisagreeAreBothNamed) {
    EXPECT_THAT(refusalFor(rocePair(), "test=tcp.lat iface=eno1 gid=10.2.0.0/24").cause,
                testing::HasSubstr("--iface eno1 together with --gid 10.2.0.0/24"));
    EXPECT_THAT(refusalFor(rocePair(), "iface=eth-mlx5_0 gid=10.2.0.0/24").cause,
                testing::HasSubstr("No GID matches 10.2.0.0/24 on eth-mlx5_0"));
}

} // namespace
} // namespace rdmascope
