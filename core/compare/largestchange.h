// What a comparison leads with: the change that matters most, and what may have caused it.
#pragma once

#include "core/compare/comparison.h"

namespace rdmascope {

// Between runs, any loss comes before any gain. Between variants, which were chosen to differ, only the size
// of the change counts.
std::vector<std::size_t> pairingsByChange(const Comparison& comparison);
std::optional<PointOfPairing> largestChangeOf(const Comparison& comparison);

// These need the comparison's largest change.
std::string likelyCauseOf(const Comparison& comparison);
std::optional<PointOfPairing> greaterGainOf(const Comparison& comparison); // than the loss that leads

// "is 14 times slower than BASELINE in mpi.lat at 128 KiB"
std::string describeChange(const Comparison& comparison, const PointOfPairing& change,
                           std::string_view baseline);

// "sl (0 → 3)", for each difference between the baseline and that side that could move a figure, the
// likeliest first.
std::vector<std::string> suspectsOf(const std::vector<Difference>& differences, std::size_t side);

} // namespace rdmascope
