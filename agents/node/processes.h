// The node's processes: their load, their limits, and ending them.
#pragma once

#include "core/wire/message.h"

namespace rdmascope {

// Kills and reaps the children of a subreaper, and the orphans that they leave to it.
void killDescendants();

// Closes all but stdin, stdout and stderr.
void closeOtherDescriptors();

ProcessLoad loadOf(int pid);

// To the hard limit, for this process and those that it starts.
void raiseMemlockLimit();

} // namespace rdmascope
