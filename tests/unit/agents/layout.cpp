#include "agents/verbs/layout.h"

#include <gtest/gtest.h>

#include <set>

namespace rdmascope {
namespace {

TEST(MessageLayout, NoTwoSmallMessagesShareACacheLine) {
    constexpr std::uint32_t pairs = 8;
    const MessageLayout layout(MessageLayout::extraBytesFor(1U << 22U, pairs), 8);
    std::set<std::size_t> lines;
    for (std::uint32_t pair = 0; pair < pairs; ++pair)
        for (std::uint32_t turn = 0; turn < 64; ++turn) lines.insert(layout.offsetOf(pair, turn) / cacheLine);
    EXPECT_EQ(lines.size(), pairs * 64);
}

TEST(MessageLayout, EveryMessageStartsWithinTheRoom) {
    for (const std::uint32_t pairs : {1, 2, 7, 1024})
        for (const std::size_t bytes : {1, 65, 2048, 2049, 4136, 65536, 1 << 22}) {
            const auto extraBytes = MessageLayout::extraBytesFor(1U << 22U, pairs);
            const MessageLayout layout(extraBytes, bytes);
            for (std::uint32_t pair = 0; pair < pairs; ++pair)
                ASSERT_LT(layout.offsetOf(pair, layout.messagesInRegion() - 1), extraBytes)
                    << pairs << " of " << bytes;
        }
}

} // namespace
} // namespace rdmascope
