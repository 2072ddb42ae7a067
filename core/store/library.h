// The stored runs, as a list: each is summed up from the two ends of its file, never read whole.
#pragma once

#include "core/model/run.h"

#include <filesystem>

namespace rdmascope {

struct StoredRun {
    std::filesystem::path file;
    std::string startedAt;
    Annotation annotation;
    Plan plan; // to run it again
    std::vector<std::string> nodes;
    std::vector<std::string> tests;
    Status status = Status::Partial; // Running while another writer holds the file
    Seconds duration{};
};

Result<StoredRun> summarizeRun(const std::filesystem::path& file);

// The folder's runs, the newest first. Files that are not runs are left out.
std::vector<StoredRun> listRuns(const std::filesystem::path& folder);

// Whether each word of the query is in the name, tags, notes, nodes, tests, date or status, in any case.
bool matches(const StoredRun& run, std::string_view query);

// Replaces the name, tags and notes. Refused while the run is in progress.
Result<void> annotateRun(const std::filesystem::path& file, const Annotation& annotation);

} // namespace rdmascope
