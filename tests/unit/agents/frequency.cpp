#include "agents/measure/frequency.h"
#include "tests/unit/probe/tree.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

namespace rdmascope {
namespace {

class Frequency : public testing::Test, protected Tree {
protected:
    void runAt(int megahertz) {
        for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); ++cpu)
            write(fmt::format("cpu{}/cpufreq", cpu),
                  {{"scaling_cur_freq", std::to_string(megahertz * 1000)}});
    }
};

TEST_F(Frequency, IsFirstReadOnceTheCpuHasSpunForSeveralTicks) {
    FrequencyWatch watch(true, root());
    runAt(800);
    watch.visited(Seconds(0.002));
    EXPECT_EQ(watch.now(), std::nullopt);
    runAt(3000);
    watch.visited(Seconds(0.06));
    runAt(2900);
    watch.visited(Seconds(1));
    EXPECT_EQ(watch.early(), 3000);
    EXPECT_EQ(watch.now(), 2900);
}

TEST_F(Frequency, OfAThreadThatSleepsIsNotRead) {
    FrequencyWatch watch(false, root());
    runAt(800);
    watch.visited(Seconds(1));
    EXPECT_EQ(watch.early(), std::nullopt);
    EXPECT_EQ(watch.now(), std::nullopt);
}

} // namespace
} // namespace rdmascope
