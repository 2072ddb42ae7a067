// Whole files, in and out.
#pragma once

#include "core/model/plan.h"

#include <filesystem>

namespace rdmascope {

// Refuses a file over the limit.
Result<std::string> readFile(const std::filesystem::path& file, Bytes limit);

enum class Readers { AsUmaskSays, OwnerAlone };

// Of any file that holds the plan: the owner alone, if it may have secrets.
Readers readersOf(const Plan& plan);

// Replaces the file only once all of the text is stored.
Result<void> writeFile(const std::filesystem::path& file, std::string_view text,
                       Readers readers = Readers::AsUmaskSays);

// Creates the folder if need be, and closes it to other users. Where it is a link, its target stays as it is.
Result<void> makePrivateFolder(const std::filesystem::path& folder);

Result<Plan> readPlan(const std::filesystem::path& file);

Result<void> writePlan(const std::filesystem::path& file, const Plan& plan);

} // namespace rdmascope
