// The runs that a command line names. These throw Error.
#pragma once

#include "core/store/library.h"

namespace rdmascope {

// "last" for the library's newest run, "last~1" for the one before it, and so on.
std::string shortNameOf(std::size_t age);

// A file of that name goes before a run of the library.
std::string fileNamed(const std::string& name);
std::vector<std::string> filesNamed(const std::vector<std::string>& names);

// The file of the baseline of that run's plan.
std::string baselineFileFor(const Run& run);

} // namespace rdmascope
