// Work that may crash or hang in a library, done in a child process so that only the child is lost.
#pragma once

#include "core/base/failure.h"

#include <functional>

namespace rdmascope {

// What the work returns; nothing if that is empty, or if it crashed, threw or outlasted the limit. It runs in
// a copy of this process without the other threads, so it must take no lock that they use. Throws Error if
// there can be no child.
std::optional<std::string> runIsolated(const std::function<std::string()>& work, std::chrono::seconds limit);

} // namespace rdmascope
