#include "agents/measure/channel.h"

#include <poll.h>
#include <sys/socket.h>

namespace rdmascope {

sockaddr_un agentSocketIn(const std::string& scratch) {
    sockaddr_un address{.sun_family = AF_UNIX};
    (scratch + "/socket").copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

Channel::Channel(const std::string& scratch, JobId job)
    : m_socket(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)), m_job(job) {
    const auto address = agentSocketIn(scratch);
    if (connect(m_socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        throw Error(systemFailure("reach the agent in " + scratch, "connect"));
}

void Channel::queue(const Message& message) {
    const std::lock_guard lock(m_sending);
    m_queued.push_back(message);
}

void Channel::flush() {
    const std::lock_guard lock(m_sending);
    std::string lines;
    for (const auto& message : std::exchange(m_queued, {})) lines += encodeMessage(m_job, message);
    for (std::string_view left = lines; !left.empty();) {
        const auto count = ::send(m_socket.get(), left.data(), left.size(), MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return; // the job is being ended
        left.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    }
}

void Channel::send(const Message& message) {
    queue(message);
    flush();
}

bool Channel::hasMessage() const {
    pollfd waiting{m_socket.get(), POLLIN, 0};
    return !m_lines.empty() || poll(&waiting, 1, 0) > 0;
}

std::optional<Message> Channel::receive() {
    while (m_lines.empty()) {
        for (pollfd waiting{m_socket.get(), POLLIN, 0}; whileWaiting && poll(&waiting, 1, 2) == 0;)
            whileWaiting();
        std::array<char, 16384> block{};
        const auto count = read(m_socket.get(), block.data(), block.size());
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return std::nullopt;
        m_received.append(block.data(), static_cast<std::size_t>(count));
        for (auto& line : takeLines(m_received)) m_lines.push_back(std::move(line));
    }
    auto envelope = valueOrThrow(decodeMessage(m_lines.front()));
    m_lines.pop_front();
    return std::move(envelope.message);
}

} // namespace rdmascope
