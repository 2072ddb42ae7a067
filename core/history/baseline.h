// Runs of one plan, and the one among them that later ones are held against.
#pragma once

#include "core/compare/comparison.h"
#include "core/store/library.h"

namespace rdmascope {

// Equal for plans that measure the same, whatever their pass marks, and however they reach their nodes.
std::string identityOf(const Plan& plan);

// A copy is kept, so the run's own file may be replaced or deleted.
Result<void> setBaseline(const std::filesystem::path& file);
Result<void> clearBaseline(const Plan& plan);
std::optional<StoredRun> baselineOf(const Plan& plan);
std::vector<StoredRun> listBaselines();

bool isStoredBaseline(const std::filesystem::path& file); // the library's copy
bool isCopyOf(const StoredRun& baseline, const StoredRun& run);

struct BaselineVerdict {
    std::string startedAt; // of the baseline
    bool isWorse = false;
    std::string sentence; // "This run is 2.0 times slower than its baseline of … in tcp.lat at 8 B."

    // Whether it is worse news than the run's own headline.
    bool leads(RunResult own) const { return isWorse && own != RunResult::Fail; }
};

// Nothing unless the run has figures, and its plan has a baseline that is older.
std::optional<Run> earlierBaselineOf(const Run& run);
BaselineVerdict holdAgainst(const Run& baseline, const Run& run);

} // namespace rdmascope
