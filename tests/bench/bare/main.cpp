// A TCP ping-pong of 16 bytes that records nothing: the floor for tcp.lat.
// Usage: bench-bare serve|call ADDRESS PORT. The caller prints the mean half round trip in nanoseconds.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

std::array<char, 16> message;

bool receiveMessage(int connection) {
    ssize_t count = 0;
    while ((count = recv(connection, message.data(), message.size(), MSG_DONTWAIT)) < 0 && errno == EAGAIN) {
    }
    return count > 0;
}

void pingPong(int connection, int trips) {
    for (int i = 0; i < trips; ++i) {
        send(connection, message.data(), message.size(), 0);
        receiveMessage(connection);
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    const bool serves = std::string_view(argv[1]) == "serve";
    const sockaddr_in ip{
        AF_INET, htons(static_cast<std::uint16_t>(std::atoi(argv[3]))), {inet_addr(argv[2])}};
    const auto* address = reinterpret_cast<const sockaddr*>(&ip);
    const int on = 1;
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (serves) {
        if (bind(connection, address, sizeof ip) != 0 || listen(connection, 1) != 0) return 1;
        connection = accept(connection, nullptr, nullptr);
        while (receiveMessage(connection)) send(connection, message.data(), message.size(), 0);
        return 0;
    }
    if (connect(connection, address, sizeof ip) != 0) return 1;
    constexpr int trips = 30'000;
    pingPong(connection, trips / 10);
    const auto start = std::chrono::steady_clock::now();
    pingPong(connection, trips);
    std::printf("%.1f\n",
                std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() /
                    trips / 2);
    return 0;
}
