// Opens results, whoever wrote them. Opening runs nothing.
#pragma once

#include "core/model/run.h"

#include <filesystem>

namespace rdmascope {

// A run file, or another tool's output.
Result<Run> openRun(const std::filesystem::path& file);

// Another tool's output, as it was pasted.
Result<Run> importText(std::string_view text);

} // namespace rdmascope
