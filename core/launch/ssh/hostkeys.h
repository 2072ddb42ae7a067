// Checks a server's key against the known_hosts files. ssh-keygen searches them, because libssh reads only
// one file and passes over revocations.
#pragma once

#include "core/launch/questions.h"
#include "core/launch/ssh/sshconfig.h"

namespace rdmascope {

struct HostKey {
    std::string type;
    std::string base64;
    std::string fingerprint;
};

struct KnownHostKey {
    std::string marker; // "", "@revoked" or "@cert-authority"
    std::string type;
    std::string base64;
    std::string file;
};

Task<std::vector<KnownHostKey>> findKnownHostKeys(Loop& loop, const SshConfig& config);

// The host key algorithms to offer, with those of the known keys first.
std::string hostKeyAlgorithms(const SshConfig& config, const std::vector<KnownHostKey>& known);

// Throws Error unless the key is known or accepted. May block on the user. Records a key that is accepted.
void verifyHostKey(const HostKey& key, const SshConfig& config, const std::vector<KnownHostKey>& known,
                   Questions& questions, const std::stop_token& stop);

} // namespace rdmascope
