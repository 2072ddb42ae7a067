#include "agents/measure/socketaddress.h"
#include "agents/tcp/connection.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <future>

namespace rdmascope {
namespace {

Descriptor callPort(int port) {
    SocketAddress address("127.0.0.1", "lo", port);
    Descriptor caller(socket(AF_INET, SOCK_STREAM, 0));
    return connect(caller.get(), address.get(), address.length) == 0 ? std::move(caller) : Descriptor();
}

TEST(MeasuringSocket, TakesOnlyThePeerWithTheTokenAndThenStopsListening) {
    auto scratch = testing::TempDir() + "listener-XXXXXX";
    ASSERT_TRUE(mkdtemp(scratch.data()));
    const auto agentAddress = agentSocketIn(scratch);
    const Descriptor agent(socket(AF_UNIX, SOCK_STREAM, 0));
    ASSERT_EQ(bind(agent.get(), reinterpret_cast<const sockaddr*>(&agentAddress), sizeof agentAddress) +
                  listen(agent.get(), 1),
              0);
    Channel channel(scratch, 1);
    const Descriptor controller(accept(agent.get(), nullptr, nullptr));
    std::filesystem::remove_all(scratch);

    const WorkloadEnd end{.iface = "lo", .address = "127.0.0.1"};
    const Measure task{.workload = {.timeout = Seconds(5), .ends = {end, end}, .parameters = TcpParameters{}},
                       .end = 1,
                       .token = 42};
    auto taken = std::async(std::launch::async, [&] { return connectTcp(task, channel); });
    std::string line(4096, '\0');
    line.resize(static_cast<std::size_t>(read(controller.get(), line.data(), line.size())));
    const int port = std::get<Address>(decodeMessage(line)->message).port;
    EXPECT_GT(write(controller.get(), line.data(), line.size()), 0);

    const auto silent = callPort(port), stranger = callPort(port), peer = callPort(port);
    std::uint64_t word = 41;
    send(stranger.get(), &word, sizeof word, 0);
    EXPECT_EQ(recv(stranger.get(), &word, sizeof word, 0), 0);
    send(peer.get(), &task.token, sizeof task.token, 0);
    send(taken.get().get(), "x", 1, 0);
    EXPECT_EQ(recv(peer.get(), &word, sizeof word, 0), 1);
    EXPECT_FALSE(callPort(port));
}

} // namespace
} // namespace rdmascope
