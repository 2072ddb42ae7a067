// The agent proper: it starts and ends jobs, and relays lines between them and the controller on stdin and
// stdout. It measures nothing itself, so nothing that hangs can stop it from cleaning up.
#pragma once

namespace rdmascope {

// Returns at the end of input, on a signal, or when the controller falls silent.
void serve();

} // namespace rdmascope
