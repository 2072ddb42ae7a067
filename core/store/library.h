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
    std::optional<RunDigest> digest; // nothing for a run that has not ended, or that an earlier release made
    bool isOurs = true;              // a run file, and not another tool's output

    // Its name; else that of a file outside the library's folder; else what it measured.
    std::string title() const;
    std::string resultText()
        const; // "pass" or "fail" where it is complete and was judged, and else its status
    std::string latencyText() const; // with " *" after a figure from few samples
    std::string bandwidthText(RateUnit unit) const;
};

// "TCP on n01, n02", "Verbs, MPI on 16 nodes, by sl".
std::string describePlan(const Plan& plan, const std::vector<std::string>& tests);

Result<StoredRun> summarizeRun(const std::filesystem::path& file);

// The folder's runs, the newest first. Files that are not runs are left out.
std::vector<StoredRun> listRuns(const std::filesystem::path& folder);

// The runs of the library's folder, and the files elsewhere that it remembers; the newest first.
std::vector<StoredRun> listLibrary();
Result<void> rememberFile(const std::filesystem::path& file);
void forgetFile(const std::filesystem::path& file);

// Keeps another tool's output that has no file of its own.
Result<std::filesystem::path> keepPastedText(std::string_view text);
bool isKeptByLibrary(const std::filesystem::path& file); // and not only remembered

// Whether each word of the query is in the title, file name, result, tags, notes, nodes, tests, date or
// status, in any case.
bool matches(const StoredRun& run, std::string_view query);

// Replaces the name, tags and notes. Refused while the run is in progress.
Result<void> annotateRun(const std::filesystem::path& file, const Annotation& annotation);

} // namespace rdmascope
