// Whole files, in and out.
#pragma once

#include "core/model/plan.h"

#include <filesystem>

namespace rdmascope {

// Refuses a file over the limit.
Result<std::string> readFile(const std::filesystem::path& file, Bytes limit);

// Replaces the file only once all of the text is stored.
Result<void> writeFile(const std::filesystem::path& file, std::string_view text);

Result<Plan> readPlan(const std::filesystem::path& file);

} // namespace rdmascope
