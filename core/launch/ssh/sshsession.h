// One libssh connection. The login blocks, on a thread; after it, the loop drives the session and its
// channels.
#pragma once

#include "core/launch/ssh/dial.h"
#include "core/launch/ssh/hostkeys.h"

#include <libssh/libssh.h>

#include <set>

namespace rdmascope {

class SshSession : public std::enable_shared_from_this<SshSession> {
public:
    SshSession(Loop& loop, Descriptor socket);
    SshSession(Loop& loop, std::unique_ptr<Link> carrier);
    ~SshSession();

    // False if the server hung up before the key exchange, as one does past its MaxStartups. Throws Error.
    Task<bool> logIn(const SshConfig& config, const std::vector<KnownHostKey>& known, bool gateway,
                     Questions& questions);

    // Null if the server allows no further session on this connection. Both throw Error.
    Task<std::unique_ptr<Link>> run(std::string command);
    Task<std::unique_ptr<Link>> forward(std::string host, int port, Seconds timeout);

    bool alive() const { return !m_lost; }
    std::string carrierErrors() const { return m_tunnel ? m_tunnel->link().errors : ""; }

private:
    class Channel;

    bool exchangeKeys(const SshConfig& config, const std::vector<KnownHostKey>& known);
    HostKey serverKey() const;
    short wanted() const;
    void pump();
    bool broken() const;
    bool sending() const;
    Task<int> complete(const std::function<int()>& call, Deadline deadline);

    Loop& m_loop;
    std::unique_ptr<Tunnel> m_tunnel;
    Descriptor m_socket; // libssh closes its own copy when it sees fit
    ssh_counter_struct m_traffic{};
    std::unique_ptr<ssh_session_struct, decltype(&ssh_free)> m_session{ssh_new(), ssh_free};
    std::unique_ptr<ssh_event_struct, decltype(&ssh_event_free)> m_event{nullptr, ssh_event_free};
    std::optional<Loop::Watch> m_watch;
    std::set<Channel*> m_channels;
    std::string m_host;
    bool m_lost = false;
};

} // namespace rdmascope
