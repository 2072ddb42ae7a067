// A job's line to the controller, by way of its agent's private socket.
#pragma once

#include "core/base/descriptor.h"
#include "core/wire/message.h"

#include <sys/un.h>

#include <deque>
#include <functional>
#include <mutex>

namespace rdmascope {

sockaddr_un agentSocketIn(const std::string& scratch);

class Channel {
public:
    Channel(const std::string& scratch, JobId job);

    // Safe from any thread.
    void queue(const Message& message); // until the next flush
    void flush();
    void send(const Message& message);

    // Nothing once the controller has ended the job.
    std::optional<Message> receive();
    bool hasMessage() const; // so that receive() would not wait

    template <class Expected>
    Expected expect() {
        auto message = receive();
        if (!message || !std::holds_alternative<Expected>(*message))
            throw Error(FailureKind::NodeLost, "The controller ended the job.");
        return std::get<Expected>(std::move(*message));
    }

    // Where it is set, called every few milliseconds while receive() waits.
    std::function<void()> whileWaiting;

private:
    Descriptor m_socket;
    JobId m_job;
    std::mutex m_sending;
    std::vector<Message> m_queued;
    std::string m_received;
    std::deque<std::string> m_lines;
};

} // namespace rdmascope
