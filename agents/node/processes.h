// What /proc says of processes.
#pragma once

#include "core/wire/message.h"

namespace rdmascope {

// Kills and reaps the children of a subreaper, and the orphans that they leave to it.
void killDescendants();

// Closes all but stdin, stdout and stderr.
void closeOtherDescriptors();

ProcessLoad loadOf(int pid);

} // namespace rdmascope
