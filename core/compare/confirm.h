// Plans that measure the sides of a comparison again, interleaved, so that drift falls on all alike.
#pragma once

#include "core/compare/comparison.h"

namespace rdmascope {

// Enough to find a 20% change on a machine whose speed flips by 30% from one connection to the next.
inline constexpr int confirmRounds = 30;

// Comparing the variants of the run that it gives is the confirmation.
Result<Plan> confirmPlan(const Comparison& comparison, std::optional<int> rounds = {});

// What a rerun of these subjects cannot tell, if anything: equal plans leave it nothing to tell apart.
std::string confirmCaveat(const Comparison& comparison);

// Pins each side to the MPI installation that it was seen to use, where they differ and no setting says so.
void pinMpi(std::vector<std::pair<const Run*, Variant*>> sides);

// Makes the variants one plan. What holds for a whole run is taken from the last of them.
Result<Plan> interleavedPlan(std::vector<Variant> variants, int rounds);

} // namespace rdmascope
