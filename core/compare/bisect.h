// Finds which of the differences between two runs accounts for the change, by running them one at a time.
#pragma once

#include "core/compare/comparison.h"

namespace rdmascope {

inline constexpr int bisectRounds = 16;

enum class BisectResult {
    Found,         // `causes` account for the change
    NotReproduced, // both plans now measure as A did
    Elsewhere,     // the change is still there, whichever plan is run
    Unclear,       // too noisy to tell, or a rerun failed
};

constexpr auto namesOf(BisectResult) {
    return std::array{"found", "not-reproduced", "elsewhere", "unclear"};
}

struct BisectTrial {
    std::string name;    // "A with sl=3"
    std::string against; // "A" or "B"
    std::string outcome; // "27% slower", "no clear change", or why it failed
    std::optional<double> ratio;
    bool cause = false;
};

struct BisectOutcome {
    BisectResult result = BisectResult::Unclear;
    std::vector<std::string> causes; // setting names: "sl", "env UCX_TLS", "mca pml", "nodes"
    std::vector<BisectTrial> trials;
    std::string summary;
    std::optional<Plan> next; // to run and read in turn, where no single difference explains the change
};

// Keeps no reference to the comparison or its runs.
class Bisection {
public:
    // Between the comparison's baseline and its one other side, on the test and sizes that changed most.
    static Result<Bisection> of(const Comparison& comparison, std::optional<int> rounds = {});

    const Plan& plan() const { return m_plan; }
    const std::string& focus() const { return m_focus; } // "tcp.lat at 8 B, 64 B"

    // Takes the run of plan(), or of an earlier outcome's `next`.
    BisectOutcome read(const Run& rerun, const BisectOutcome& earlier = {}) const;

private:
    struct PlannedTrial {
        std::string setting;
        Variant variant;
        bool fromB = false; // takes something out of B, where the others put something into A
    };

    // The trials that are causes of the change.
    struct Culprits {
        std::vector<std::string> clauses; // "A with sl=3 is 27% slower"
        double share = 0;                 // of the change, which they explain together
    };

    Bisection() = default;
    void planTrials(const Series& seriesA, const Series& seriesB, const Run& runB);
    Result<Plan> planOf(const std::vector<PlannedTrial>& trials) const;
    Culprits readTrials(const Run& rerun, const std::vector<PlannedTrial>& trials,
                        BisectOutcome& outcome) const;
    bool isOfAFailure() const; // the change is that one side fails
    void explainAbsence(const Series& today, BisectOutcome& outcome) const;

    std::string m_nameA; // of the sides
    std::string m_nameB;
    Variant m_a;
    Variant m_b;
    Series m_storedA; // at the sizes in focus
    bool m_worse = true;
    double m_storedChange = 0; // a logarithm; infinite where a side failed
    int m_rounds = 0;
    std::string m_focus;
    std::vector<std::string> m_unsettable; // what else differs
    std::vector<PlannedTrial> m_first;
    std::vector<PlannedTrial> m_second;
    Plan m_plan;
};

} // namespace rdmascope
