// Plans that measure the sides of a comparison again, interleaved, so that drift falls on all alike.
#pragma once

#include "core/compare/comparison.h"

namespace rdmascope {

// Enough to find a 20% change on a machine whose speed flips by 30% from one connection to the next.
inline constexpr int confirmRounds = 30;

Result<Plan> confirmPlan(const Comparison& comparison, std::optional<int> rounds = {});

// The verdicts of that plan's run, which it refers to, beside the differences between the stored runs.
Result<Comparison> readConfirmation(const Comparison& stored, const Run& rerun);

std::string whyUnfinished(const Run& rerun);

// A set-up to run again, and its first node as the stored run found it.
struct SeenSetUp {
    Variant* variant = nullptr;
    const Inventory* firstNode = nullptr;
    const Series* mpiSeries = nullptr; // one that it measured, if any
};

// Holds a set-up of --device all to the ports of these steps, if they are all on one rail.
void holdToRail(Variant& variant, const std::vector<const Step*>& steps);

// Where the sides differ in their MPI installation, or else in its site parameters, and no setting says so,
// gives each side the settings that bring back what it had. Returns whether it did.
bool pinMpi(const std::vector<SeenSetUp>& sides);

// Makes the variants one plan. What holds for a whole run is taken from the last of them.
Result<Plan> interleavedPlan(std::vector<Variant> variants, int rounds);

} // namespace rdmascope
