// Proves to an SSH server who the user is, by each method that both sides allow.
#pragma once

#include "core/launch/questions.h"
#include "core/launch/ssh/sshconfig.h"

#include <libssh/libssh.h>

namespace rdmascope {

// Blocks, and throws Error. Nodes share a password that worked for the same user; a gateway, which is a jump
// host or a login node, neither gets theirs nor gives them its own.
void authenticate(ssh_session session, const SshConfig& config, bool gateway, Questions& questions,
                  const std::stop_token& stop);

void setSshTimeout(ssh_session session, Seconds timeout);

} // namespace rdmascope
