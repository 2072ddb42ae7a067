// Runs, variants or series against a baseline: which series belong together, how they differ, and the
// verdict.
#pragma once

#include "core/compare/differences.h"
#include "core/compare/ratio.h"

namespace rdmascope {

struct Pairing {
    std::size_t side = 0;    // the one that is held against the baseline
    SeriesId baselineSeries; // in the baseline's run
    SeriesId series;         // in the side's run
    std::string heading;     // "tcp.lat", with the variant and the nodes where they tell pairings apart
    SeriesRatio ratio;
};

struct PointOfPairing {
    std::size_t pairing = 0;
    PointRatio point;
};

struct Comparison {
    std::vector<ComparedSide> sides; // the first is the baseline
    std::vector<Pairing> pairings;
    std::optional<PointOfPairing> largestChange; // nothing where no change is clear
    std::string likelyCause;                     // of that, as a sentence; may be empty
    std::vector<Difference> differences;
    // A sentence for each pairing, the largest change first: "tcp.lat: B is 27% slower up to 256 B, and the
    // same above."
    std::vector<std::string> summary;
    std::vector<std::string> notes;        // what was not like with like, or had no counterpart
    std::vector<std::size_t> partialSides; // those that did not measure all that they were to
    double tolerance = usualTolerance;

    const Series& baselineOf(const Pairing& pairing) const {
        return sides.front().seriesAt(pairing.baselineSeries);
    }
    const Series& seriesOf(const Pairing& pairing) const {
        return sides.at(pairing.side).seriesAt(pairing.series);
    }

    std::string headline() const; // the largest change and its likely cause
    bool confirmed() const;       // all of it by interleaved rounds
    std::string standing() const; // a sentence on how far the verdict can be trusted
    bool empty() const;           // no figure has a counterpart
    bool any(Verdict verdict) const;
    bool worse() const; // at some size, or because a side other than the baseline is partial
};

// Needs two sides or more.
Comparison compare(std::vector<ComparedSide> sides, double tolerance = usualTolerance);

} // namespace rdmascope
