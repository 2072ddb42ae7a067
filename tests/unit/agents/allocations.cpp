#include "agents/measure/stalltimer.h"
#include "agents/measure/stopwatch.h"

#include <gtest/gtest.h>

#include <cstdlib>

namespace {

thread_local std::size_t allocationCount = 0;

} // namespace

void* operator new(std::size_t size) {
    ++allocationCount;
    return std::malloc(std::max<std::size_t>(size, 1));
}

void operator delete(void* memory) noexcept {
    std::free(memory);
}

void operator delete(void* memory, std::size_t) noexcept {
    std::free(memory);
}

namespace rdmascope {
namespace {

TEST(TimedLoop, ABatchAllocatesNothingAndCountsEverySample) {
    const Clock clock;
    const auto atStart = allocationCount;
    IdleMeter idle(clock, Waiting::Polls);
    Stopwatch stopwatch(clock, Definition::HalfRoundTrip, idle);
    ASSERT_GT(allocationCount, atStart); // so the counting works
    StallTimer stallTimer(clock, Seconds(60), false);
    std::uint64_t trips = 0;
    const auto before = allocationCount;
    const auto samples = stopwatch.time({.warmUp = 10, .count = 1000}, [&] {
        for (int poll = 0; poll < 2000; ++poll)
            if (stallTimer.due()) stallTimer.check();
        stallTimer.progressed();
        return ++trips % 101 != 0; // the others are lost
    });
    EXPECT_EQ(allocationCount, before);
    EXPECT_EQ(samples.size(), 1000);
    EXPECT_EQ(trips, 1020);
}

} // namespace
} // namespace rdmascope
