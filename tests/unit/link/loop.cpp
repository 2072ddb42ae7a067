#include "core/async/process.h"
#include "core/async/waiting.h"
#include "core/base/failure.h"
#include "core/launch/shell.h"
#include "tests/support/child.h"

#include <gmock/gmock.h>

#include <csignal>

namespace rdmascope::test {
namespace {

template <class T>
T finish(Loop& loop, const Task<T>& task) {
    loop.runUntil([&] { return task.done(); });
    return task.take();
}

Task<> holdPlace(Loop& loop, Gate& gate, int& entered) {
    const auto pass = co_await gate.enter();
    ++entered;
    co_await loop.until([] { return false; });
}

TEST(Gate, ACancelledHolderGivesItsPlaceToTheNext) {
    Loop loop;
    Gate gate(loop, 1);
    int entered = 0;
    std::optional first = holdPlace(loop, gate, entered);
    const auto second = holdPlace(loop, gate, entered);
    const auto third = holdPlace(loop, gate, entered);
    EXPECT_EQ(entered, 1);
    first.reset();
    loop.runUntil([&] { return entered > 1; });
    EXPECT_EQ(entered, 2);
}

TEST(OnThread, TheLoopGoesOnWhileTheWorkBlocksAndCancellingStopsIt) {
    Loop loop;
    std::atomic<bool> stopped = false;
    const std::function<int(const std::stop_token&)> work = [&](const std::stop_token& stop) {
        stopped = eventually([&] { return stop.stop_requested(); }, Seconds(60));
        return 0;
    };
    {
        const auto blocked = onThread(loop, work);
        EXPECT_EQ(finish(loop, runCommand(loop, {"echo", "alive"})).output, "alive\n");
        EXPECT_FALSE(blocked.done());
    }
    EXPECT_TRUE(stopped);
}

TEST(ProcessLink, CarriesMoreThanAPipeHoldsUnchanged) {
    Loop loop;
    std::string bytes(1U << 20U, 0);
    for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<char>(i % 251);
    ProcessLink link(loop, {"sh", "-c", "head -c 1048576; echo done >&2"});
    link.write(bytes);
    loop.runUntil([&] { return link.closed; });
    EXPECT_TRUE(link.output == bytes);
    EXPECT_EQ(link.errors, "done\n");
}

TEST(ProcessLink, ItsProcessHasItsOwnSessionAndIsReaped) {
    Loop loop;
    pid_t process = 0;
    {
        ProcessLink link(loop, {"sh", "-c", "echo $$; exec cat"});
        loop.runUntil([&] { return link.output.ends_with('\n'); });
        process = std::stoi(link.output);
        EXPECT_EQ(getsid(process), process);
    }
    EXPECT_TRUE(eventually([&] { return kill(process, 0) != 0; }));
}

TEST(ProcessLink, AMissingProgramIsNamed) {
    Loop loop;
    const Words command{"no-such-program"};
    EXPECT_THAT([&] { const ProcessLink link(loop, command); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("Cannot start no-such-program")));
}

TEST(Shell, RepliesAreFoundAfterAnyChatter) {
    Loop loop;
    ProcessLink link(loop, {"sh", "-c", "printf 'Welcome\\nno line end'; exec sh"});
    finish(loop, awaitShell(loop, link));
    EXPECT_THAT(finish(loop, nextReply(loop, link, never)).value(), testing::StartsWith("Linux "));
    link.write("reply last; exit\n");
    EXPECT_EQ(finish(loop, nextReply(loop, link, never)), "last");
    EXPECT_EQ(finish(loop, nextReply(loop, link, never)), std::nullopt);
}

} // namespace
} // namespace rdmascope::test
