// Sockets for SSH to run over: a TCP connection, or one end of a pair whose other end feeds a link.
#pragma once

#include "core/async/link.h"
#include "core/async/loop.h"
#include "core/async/task.h"

#include <memory>

namespace rdmascope {

// Throws Error.
Task<Descriptor> dial(Loop& loop, std::string host, int port, Seconds timeout);

// Copies both ways between a link and a socket.
class Tunnel {
public:
    Tunnel(Loop& loop, std::unique_ptr<Link> link);

    Descriptor takeSocket() { return std::move(m_ends.second); }
    const Link& link() const { return *m_link; }

private:
    short wanted() const;
    void copy();

    std::unique_ptr<Link> m_link;
    std::pair<Descriptor, Descriptor> m_ends;
    bool m_ended = false;
    Loop::Watch m_watch;
};

} // namespace rdmascope
